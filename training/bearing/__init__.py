"""Bearing data sets, simulation, training and evaluation."""
