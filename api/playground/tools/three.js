// The part of three.js that the playground uses. `make playground` bundles it as assets/third_party/three.js.
export {
  AmbientLight, BufferAttribute, BufferGeometry, DirectionalLight, DoubleSide, LinearSRGBColorSpace, Mesh,
  MeshLambertMaterial, PerspectiveCamera, Points, PointsMaterial, Scene, Sphere, Vector3, WebGLRenderer,
} from "three";
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
