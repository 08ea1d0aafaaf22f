"""Prints how long Open3D takes to read each file, in ms, as JSON."""

import json
import pathlib
import sys
import time

import open3d

times = {}
for path in sys.argv[1:]:
    mesh = path.endswith(".stl")
    begin = time.perf_counter()
    shape = (open3d.io.read_triangle_mesh if mesh else open3d.io.read_point_cloud)(path)
    times[pathlib.Path(path).name] = 1000 * (time.perf_counter() - begin)
    assert not shape.is_empty(), path
print(json.dumps(times))
