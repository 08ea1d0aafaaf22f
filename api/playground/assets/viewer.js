import * as THREE from "./third_party/three.js";

/** Viewer draws one shape of radius 1, which the pointer turns. It draws only when something changes. */
export class Viewer {
  #renderer;
  #controls;
  #scene = new THREE.Scene();
  #camera = new THREE.PerspectiveCamera(30, 1, 0.05, 50);
  #shape;

  constructor(canvas) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.#renderer.setPixelRatio(devicePixelRatio);
    this.#renderer.outputColorSpace = THREE.LinearSRGBColorSpace; // the file's colours reach the screen as the legend shows them
    const lamp = new THREE.DirectionalLight(0xffffff, 1.7);
    lamp.position.set(1.5, 3, 0);
    this.#scene.add(new THREE.AmbientLight(0xffffff, 1.8), this.#camera.add(lamp));
    this.#controls = new THREE.OrbitControls(this.#camera, canvas);
    Object.assign(this.#controls, { minDistance: 0.3, maxDistance: 20 });
    this.#controls.addEventListener("change", () => this.#draw());
    new ResizeObserver(() => {
      this.#renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.#camera.zoom = Math.min(1, this.#camera.aspect);
      this.#camera.updateProjectionMatrix();
      this.#draw();
    }).observe(canvas);
  }

  /** Shows what readLabelled returns, standing on an axis such as "-y": in its colours, or in grey. */
  show({ isMesh, positions, colours }, up, coloured) {
    this.clear();
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
    geometry.setAttribute("color", new THREE.BufferAttribute(colours, 3, true));
    geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 1);
    const paint = { vertexColors: coloured, color: coloured ? 0xffffff : 0xc8ccd2 };
    const size = Math.min(0.08, Math.max(0.008, 6 / Math.sqrt(positions.length)));
    this.#shape = isMesh
      ? new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ ...paint, flatShading: true, side: THREE.DoubleSide }))
      : new THREE.Points(geometry, new THREE.PointsMaterial({ ...paint, size }));
    const axis = new THREE.Vector3();
    axis[up.at(-1)] = up.startsWith("-") ? -1 : 1;
    this.#shape.quaternion.setFromUnitVectors(axis, this.#camera.up);
    this.#scene.add(this.#shape);
    this.#controls.target.set(0, 0, 0);
    this.#camera.position.set(2.5, 1.7, 3);
    this.#controls.update();
    this.#draw();
  }

  clear() {
    this.#shape?.removeFromParent();
    this.#shape?.geometry.dispose();
    this.#shape?.material.dispose();
    this.#draw();
  }

  #draw() {
    this.#renderer.render(this.#scene, this.#camera);
  }
}
