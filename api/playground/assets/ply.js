// Reads the labelled PLY that /v1/segment writes, and no other. The server has already parsed the user's format.

const labelBytes = 7; // an int, then red, green and blue

/**
 * Returns the positions and colours to draw, as triangles if there are faces and otherwise as points,
 * and the CSS colour of each label that occurs. Positions are centred and scaled in doubles, to a radius of 1.
 */
export function readLabelled(buffer) {
  const bytes = new Uint8Array(buffer);
  const view = new DataView(buffer);
  const text = new TextDecoder("latin1").decode(bytes.subarray(0, 1 << 20));
  const header = text.slice(0, text.indexOf("\nend_header\n") + "\nend_header\n".length);
  const count = (element) => Number(header.match(new RegExp(`\nelement ${element} (\\d+)`))?.[1] ?? 0);
  const points = count("vertex");
  const size = header.includes("\nproperty double x") ? 8 : 4;
  const stride = 3 * size + labelBytes;
  const coordinate = (point, axis) => {
    const at = header.length + point * stride + axis * size;
    return size === 8 ? view.getFloat64(at, true) : view.getFloat32(at, true);
  };

  // Each calls draw with a point's index and the place of the label that colours it.
  const eachPoint = (draw) => {
    for (let point = 0; point < points; point++) {
      const label = header.length + point * stride + 3 * size;
      if (view.getInt32(label, true) >= 0) draw(point, label);
    }
  };
  const eachCorner = (draw) => {
    const long = header.includes("\nproperty list uint ");
    for (let face = count("face"), at = header.length + points * stride; face > 0; face--) {
      const first = at + (long ? 4 : 1);
      const label = first + 4 * (long ? view.getUint32(at, true) : bytes[at]);
      for (let next = first + 8; next < label && view.getInt32(label, true) >= 0; next += 4) {
        for (const corner of [first, next - 4, next]) draw(view.getInt32(corner, true), label);
      }
      at = label + labelBytes;
    }
  };

  let isMesh = false;
  eachCorner(() => (isMesh = true));
  const each = isMesh ? eachCorner : eachPoint;
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  let drawn = 0;
  each((point) => {
    drawn++;
    for (let axis = 0; axis < 3; axis++) {
      const value = coordinate(point, axis);
      if (!Number.isFinite(value)) continue;
      low[axis] = Math.min(low[axis], value);
      high[axis] = Math.max(high[axis], value);
    }
  });

  const radius = Math.hypot(...high.map((value, axis) => value - low[axis])) / 2;
  const positions = new Float32Array(3 * drawn);
  const colours = new Uint8Array(3 * drawn);
  const parts = new Map();
  let i = 0;
  each((point, at) => {
    for (let axis = 0; axis < 3; axis++, i++) {
      positions[i] = (coordinate(point, axis) - (low[axis] + high[axis]) / 2) / radius;
      colours[i] = bytes[at + 4 + axis];
    }
    const label = view.getInt32(at, true);
    if (!parts.has(label)) parts.set(label, `rgb(${bytes.subarray(at + 4, at + labelBytes)})`);
  });
  return { isMesh, positions, colours, parts };
}
