shared:
  - &uses-three { import: [three, "three/*", "@react-three/*"] }
  - &load
    - "{three,three/webgpu,three-stdlib}#*Loader().{load,set*().load}"
    - "three/{addons,examples/jsm}*#*Loader().{load,set*().load}"
  - &own-children
    receiver: { name: "~this.children" }
    inside: { extends: "{three,three/webgpu}#{Object3D,Group,Scene,*Mesh}" }

rules:
  - name: require-projection-update
    level: warn
    error_in: strict
    message: This changes the camera's lens, and nothing in the file updates its projection.
    why: The camera keeps its old projection, so the picture stays stretched or does not zoom.
    fix: Call `camera.updateProjectionMatrix()` after the change.
    code:
      any:
        - assign: "{three,three/webgpu}#PerspectiveCamera().{aspect,fov}"
        - assign: "@react-three/fiber#{useThree(),useFrame@0}.camera.{aspect,fov}"
        - { assign: "~{camera,*.camera}.aspect", not: { assign: "*#*().aspect" }, file: *uses-three }
      all:
        - not: { file: { kind: StaticMemberExpression, key: "(?i)projection|ViewOffset$|^setFocalLength$" } }
        - not: { function: { has: { call: "~*{update,Update,resize,Resize,refresh,sync,apply}*" } } }
    bad:
      - |
        import { PerspectiveCamera } from "three";
        export function resize(camera: PerspectiveCamera) {
          camera.aspect = innerWidth / innerHeight;
        }
      - |
        import { PerspectiveCamera as Lens } from "three";
        const eye = new Lens();
        export const zoom = () => { eye.fov = 30; };
    good:
      - |
        import { PerspectiveCamera } from "three";
        export function resize(camera: PerspectiveCamera) {
          camera.aspect = innerWidth / innerHeight;
          camera.updateProjectionMatrix();
        }
      - |
        class PerspectiveCamera { aspect = 1; }
        const camera = new PerspectiveCamera();
        camera.aspect = 2;
      - |
        import { PerspectiveCamera } from "three";
        import { updateLens } from "./lens";
        export function zoom(camera: PerspectiveCamera) {
          camera.fov = 30;
          updateLens(camera);
        }

  - name: require-instance-buffer-update
    level: warn
    error_in: strict
    message: "`{subject}` runs on each frame, and nothing in the file sets `needsUpdate` on its buffer."
    why: The buffer is sent to the GPU only once, so the instances stay as they were first drawn.
    fix: Set `instanceMatrix.needsUpdate`, or `instanceColor.needsUpdate` for colors, to `true` after the changes.
    code:
      call: "*.{setMatrixAt,setColorAt}"
      file: { kind: Program, text: '\b[iI]nstancedMesh\b', not: { text: "BatchedMesh|InstancedMesh2" } }
      inside:
        kind: function
        any:
          - callback_of: { call: ["*#useFrame", requestAnimationFrame, "*.setAnimationLoop"] }
          - key: "^(animate|tick)$"
        not: { has: { call: ["*#InstancedMesh", "~*{Update,Dirty,flush,commit}*"] } }
      any:
        - call: "*.setMatrixAt"
          not: { file: { kind: Program, text: '(?s)instanceMatrix.*needsUpdate|needsUpdate.*instanceMatrix' } }
        - call: "*.setColorAt"
          not: { file: { kind: Program, text: '(?s)instanceColor.*needsUpdate|needsUpdate.*instanceColor' } }
    bad:
      - |
        import type { InstancedMesh, Matrix4 } from "three";
        export function tick(mesh: InstancedMesh, matrix: Matrix4) {
          mesh.setMatrixAt(0, matrix);
        }
      - |
        import { useFrame as onFrame } from "@react-three/fiber";
        export function Swarm({ mesh, color }) {
          onFrame(() => {
            mesh.current.setColorAt(0, color);
            mesh.current.instanceMatrix.needsUpdate = true;
          });
          return <instancedMesh ref={mesh} />;
        }
    good:
      - |
        import type { InstancedMesh, Matrix4 } from "three";
        export function tick(mesh: InstancedMesh, matrix: Matrix4) {
          mesh.setMatrixAt(0, matrix);
          mesh.instanceMatrix.needsUpdate = true;
        }
      - |
        import { InstancedMesh } from "three";
        const mesh = new InstancedMesh(geometry, material, 1);
        mesh.setMatrixAt(0, matrix);
      - |
        import type { BatchedMesh, Matrix4 } from "three";
        export const tick = (mesh: BatchedMesh, matrix: Matrix4) => mesh.setMatrixAt(0, matrix);
      - |
        import type { InstancedMesh } from "three";
        const useFrame = (once: () => void) => once();
        export const place = (mesh: InstancedMesh) => useFrame(() => mesh.setMatrixAt(0, matrix));

  - name: no-direct-children-mutation
    profile: strict
    message: This changes an object's `children` array directly.
    why: The child's `parent` is not kept in step, so its world transform is wrong and no events fire.
    fix: Use `add`, `remove` or `clear`.
    code:
      any:
        - call: "{three,three/webgpu}#*().children.{push,unshift,splice,pop,shift}"
        - assign: "{three,three/webgpu}#*().children{,.length,.[]}"
        - { call: "~{scene,*.scene}.children.{push,unshift,splice,pop,shift}", file: *uses-three }
        - { call: "~this.children.{push,unshift,splice,pop,shift}", all: [*own-children] }
    bad:
      - |
        import { Group, Mesh } from "three";
        const group = new Group();
        group.children.push(new Mesh());
      - |
        import { Scene as World } from "three";
        export const empty = (world: World) => { world.children.length = 0; };
      - |
        import * as THREE from "three";
        export class Car extends THREE.Group {
          fit(wheel: THREE.Mesh) { this.children.push(wheel); }
        }
    good:
      - |
        import { Group, Mesh } from "three";
        const group = new Group();
        group.add(new Mesh());
      - |
        class Group { children: string[] = []; }
        new Group().children.push("leaf");

  - name: no-disabled-frustum-culling
    profile: opinionated
    level: warn
    message: This turns frustum culling off.
    why: The object is drawn on every frame, even when it is out of view.
    fix: Leave culling on, and call `computeBoundingSphere()` when the object's extent changes.
    code:
      any:
        - { assign: "*.frustumCulled", value: { text: "^false$" } }
        - { kind: JSXAttribute, key: "^frustumCulled$", value: { text: "^false$" } }
    bad: ["mesh.frustumCulled = false;", "export const Dust = () => <points frustumCulled={false} />;"]
    good: "mesh.geometry.computeBoundingSphere();"

  - name: no-global-three
    profile: strict
    level: warn
    message: This takes Three.js from a global or from `require`.
    why: It can be a second copy beside the imported one, and the bundler cannot drop its unused parts.
    fix: Import what you need from `three`.
    code:
      any:
        - { name: THREE, parent: { kind: StaticMemberExpression } }
        - { kind: CallExpression, import: three }
    bad:
      - "export const scene = new THREE.Scene();"
      - "export const scene = new window.THREE.Scene();"
      - 'const { Scene } = require("three");'
    good:
      - |
        import { Scene } from "three";
        export const scene = new Scene();
      - |
        import * as THREE from "three";
        export const scene = new THREE.Scene();
      - "export const make = (THREE: any) => new THREE.Scene();"

  - name: no-mixed-three-entrypoints
    profile: strict
    message: "`{subject}` is not one of the entry points of Three.js."
    why: It can load a second copy of the library, whose classes fail `instanceof` against the first.
    fix: Import from `three`, `three/webgpu`, `three/tsl` or `three/addons/…`.
    code: { import: ["three/{src,build,examples/js}/*", "http*/three{,@*,/*}"], type_only: false }
    bad:
      - 'import { Vector3 } from "three/src/math/Vector3.js";'
      - 'import { Vector3 } from "https://esm.sh/three@0.170.0";'
    good:
      - |
        import { Vector3 } from "three";
        import { OrbitControls } from "three/addons/controls/OrbitControls.js";
      - 'import { OrbitControls } from "three/examples/jsm/controls/OrbitControls.js";'
      - 'import type { Vector3 } from "three/src/math/Vector3.js";'

  - name: no-unbounded-device-pixel-ratio
    profile: strict
    level: warn
    message: The renderer takes the device's pixel ratio with no cap.
    why: A phone with a ratio of 3 draws nine times the pixels.
    fix: Pass `Math.min(devicePixelRatio, 2)`.
    code:
      any:
        - { call: "*.setPixelRatio", arg: { first: &ratio { from: { name: devicePixelRatio } } } }
        - { element: "@react-three/fiber#Canvas", option: { dpr: *ratio } }
    bad:
      - "renderer.setPixelRatio(window.devicePixelRatio);"
      - |
        const { devicePixelRatio: ratio } = window;
        renderer.setPixelRatio(ratio || 1);
      - |
        import { Canvas as Stage } from "@react-three/fiber";
        export const App = () => <Stage dpr={devicePixelRatio} />;
    good:
      - "renderer.setPixelRatio(Math.min(window.devicePixelRatio, 2));"
      - "export const fit = (devicePixelRatio: number) => renderer.setPixelRatio(devicePixelRatio);"

  - name: prefer-named-three-imports
    profile: opinionated
    level: warn
    message: This imports all of Three.js as one namespace.
    why: The import does not show what the file uses, and passing the namespace on keeps it all in the bundle.
    fix: Import each name that you use.
    code: { import: "{three,three/webgpu}", type_only: false, child: { kind: ImportNamespaceSpecifier } }
    bad: 'import * as THREE from "three";'
    good: ['import { Mesh, Scene } from "three";', 'import type * as THREE from "three";']

  - name: prefer-three-load-async
    profile: opinionated
    level: warn
    message: This loader reports through callbacks.
    why: Callbacks are hard to put in order, and a failure is easy to drop.
    fix: Await `loadAsync`.
    code: { call: *load, arguments: { min: 2 } }
    bad:
      - |
        import { TextureLoader } from "three";
        new TextureLoader().load("wall.png", (texture) => show(texture));
      - |
        import { GLTFLoader as Models } from "three/addons/loaders/GLTFLoader.js";
        new Models().setPath("models/").load("car.glb", (car) => show(car));
    good:
      - |
        import { TextureLoader } from "three";
        show(await new TextureLoader().loadAsync("wall.png"));
      - &own-loader |
        class TextureLoader { load(url: string, done: () => void) {} }
        new TextureLoader().load("wall.png", () => show());

  - name: require-three-loader-error-path
    profile: strict
    message: This load has a callback for success and none for failure.
    why: When the file is missing or broken, whatever waits for it waits for ever.
    fix: Pass an error callback as the fourth argument, or await `loadAsync`.
    code:
      call: *load
      arguments: { min: 2, max: 3 }
      not: { any: [{ arg: { any: { kind: SpreadElement } } }, { file: { assign: "*.onError" } }] }
    bad:
      - |
        import { TextureLoader } from "three";
        new TextureLoader().load("wall.png", show);
      - |
        import { GLTFLoader as Models } from "three/examples/jsm/loaders/GLTFLoader.js";
        const loader = new Models();
        loader.load("car.glb", show, progress);
    good:
      - |
        import { TextureLoader } from "three";
        new TextureLoader().load("wall.png", show, undefined, report);
      - *own-loader

  - name: require-three-dispose-contract
    profile: strict
    message: This class makes GPU resources and has no way to dispose of them.
    why: Geometries, materials and textures stay in GPU memory after the object is dropped.
    fix: Add a `dispose` method that disposes of each one.
    code:
      kind: Class
      has:
        kind: NewExpression
        call: "{three,three/webgpu}#{*Geometry,*Material,*Texture,*RenderTarget,WebGLRenderer,WebGPURenderer}"
        not: { inside: { kind: [PropertyDefinition, MethodDefinition], text: '^(\w+ )?static\b' } }
      not:
        any:
          - text: '(?i)dispose'
          - has: { kind: MethodDefinition, key: "^destroy$" }
          - { extends: "*", not: { extends: "{three,three/webgpu}#*" } }
    bad:
      - |
        import { BoxGeometry } from "three";
        export class Crate {
          geometry = new BoxGeometry();
        }
      - |
        import { Mesh, MeshBasicMaterial as Paint } from "three";
        export class Wall extends Mesh {
          constructor() { super(undefined, new Paint()); }
        }
    good:
      - |
        import { BoxGeometry } from "three";
        export class Crate {
          geometry = new BoxGeometry();
          dispose() { this.geometry.dispose(); }
        }
      - |
        class BoxGeometry {}
        export class Crate { geometry = new BoxGeometry(); }
      - |
        import { BoxGeometry } from "three";
        export class Crate { static geometry = new BoxGeometry(); }
