"""Usage: check.py FILE.onnx. Fails unless onnx.checker accepts the file, and prints the domains of its operators."""

import sys

import onnx

model = onnx.load(sys.argv[1])
onnx.checker.check_model(model, full_check=True)
print(*sorted({node.domain or "ai.onnx" for node in model.graph.node}))
