# Serves on one NVIDIA GPU:
#   docker compose -f docker-compose.yml -f docker/compose.gpu.yml up
services:
  rotordx:
    image: rotordx:cuda
    build:
      target: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
