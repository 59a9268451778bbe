"""Run a spaCy model's weights and rules on ONNX Runtime, several times as fast as spaCy's pipeline."""
