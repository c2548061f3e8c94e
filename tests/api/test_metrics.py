import httpx

from tests.api.bodies import ELLIPSE, post_json

ORBIT = "/diagnose/orbit"


def test_a_diagnosis_and_an_error_are_each_counted_once(server):
    def counts():
        return [
            server.metric("rotordx_requests_total", endpoint=ORBIT, status="200"),
            server.metric("rotordx_requests_total", endpoint=ORBIT, status="422"),
            server.metric(
                "rotordx_diagnoses_total",
                fault="unbalance",
                severity="medium",
                severity_basis="shape",
            ),
            *(
                server.metric("rotordx_latency_seconds_count", endpoint=ORBIT, stage=stage)
                for stage in ("decode", "prepare", "inference", "total")
            ),
        ]

    before = counts()
    post_json(server, "orbit", ELLIPSE)
    post_json(server, "orbit", {})
    assert counts() == [count + 1 for count in before]


def test_series_that_alerts_watch_exist_before_their_first_event(server):
    text = httpx.get(f"{server}/metrics").text
    assert 'fault="cage",model="mfcnn-envelope",severity="serious"' in text
    assert (
        'fault="oil_whip",model="orbit-lenet",severity="serious",severity_basis="amplitude"' in text
    )
    assert 'endpoint="/diagnose/bearing",status="500"} 0.0' in text


def test_each_model_is_listed_with_its_provider(server):
    for model in httpx.get(f"{server}/models").json()["models"]:
        labels = {name: model[name] for name in ("name", "version", "kind", "provider")}
        assert server.metric("rotordx_model_info", **labels) == 1


def test_a_callers_path_never_becomes_a_label(server):
    httpx.get(f"{server}/made-up")
    assert "made-up" not in httpx.get(f"{server}/metrics").text
    assert server.metric("rotordx_requests_total", endpoint="other", status="404") >= 1
