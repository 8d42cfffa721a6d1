shared:
  - &scene { extends: ["{phaser#,Phaser.}Scene"] }
  - &any-scene { extends: ["{phaser#,Phaser.}Scene", "~*Scene"] }
  - &frame
    kind: function
    any:
      - { key: "^update$", inside: *any-scene }
      - { callback_of: { call: "*#everyFrame" } }
      - { key: "^preUpdate$", inside: { extends: "{phaser#,Phaser.}*" } }
  # A statement of the frame's own body, which no condition or early return can skip.
  - &every-frame
    parent: { kind: ExpressionStatement, parent: { kind: FunctionBody, parent: *frame } }
    not: { after: { kind: ReturnStatement, function: *frame } }
  - &shutdown-hook
    call: "*.{on,once,addListener}"
    arg: { first: { any: [{ string: "^shutdown$" }, { name: "~*SHUTDOWN" }] } }
  - &literal { kind: StringLiteral, string: "." }

rules:
  - name: no-physics-collider-in-update
    message: This adds a new collider on every frame.
    why: Each one stays in the world, so the checks pile up and the game slows down.
    fix: Add it once in `create`, or test once a frame with `physics.collide` or `physics.overlap`.
    code:
      call: "~this.{,scene.}physics.{add.collider,add.overlap,world.addCollider,world.addOverlap}"
      all: [*every-frame]
    bad:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          update() { this.physics.add.collider(this.player, this.walls); }
        }
      - |
        import { Scene as Stage } from "phaser";
        export class Level extends Stage {
          update() { this.physics.add.overlap(this.player, this.coins, this.collect); }
        }
    good:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          create() { this.physics.add.collider(this.player, this.walls); }
        }
      - |
        export class Level extends Phaser.Scene {
          update() { if (this.fire.isDown) this.physics.add.collider(this.shoot(), this.walls); }
        }
      - |
        export class Level extends Phaser.Scene {
          update() {
            if (!this.fire.isDown) return;
            this.physics.add.collider(this.shoot(), this.walls);
          }
        }
      - |
        const Phaser = { Stage: class {} };
        export class Level extends Phaser.Stage { update() { this.physics.add.collider(a, b); } }

  - name: no-loader-in-update
    message: This asks the loader for a file on every frame.
    why: Outside `preload` the loader does not start by itself, and the request is repeated on each frame.
    fix: Load the file in `preload`.
    code:
      call:
        - "~this.{,scene.}load.{image,spritesheet,atlas,multiatlas,aseprite,svg,bitmapFont,font,video,glsl}"
        - "~this.{,scene.}load.{audio,audioSprite,json,xml,text,binary,pack,tilemapTiledJSON,tilemapCSV}"
      all: [*every-frame]
    bad:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          update() { this.load.image("boss", "boss.png"); }
        }
      - |
        import { Scene as Stage } from "phaser";
        export class Level extends Stage { update() { this.load.audio("roar", "roar.ogg"); } }
    good:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          preload() { this.load.image("boss", "boss.png"); }
        }
      - |
        class Stage {}
        export class Level extends Stage { update() { this.load.image("boss"); } }

  - name: no-unregistered-scene-shutdown
    level: warn
    error_in: strict
    message: Nothing calls this scene's `shutdown` method.
    why: Phaser only emits a `shutdown` event, so the cleanup never runs.
    fix: Add `this.events.once("shutdown", this.shutdown, this)` to `create`.
    code:
      kind: MethodDefinition
      key: "^shutdown$"
      inside: { all: [*scene], not: { any: [{ key: "Base|Abstract" }, { text: '^abstract\b' }] } }
      has: { kind: ExpressionStatement }
      not: { file: { any: [{ name: "~this.shutdown" }, *shutdown-hook] } }
    bad:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          create() { this.scale.on("resize", this.fit, this); }
          shutdown() { this.scale.off("resize", this.fit, this); }
        }
      - |
        import { Scene as Stage } from "phaser";
        export class Level extends Stage { shutdown() { this.music.stop(); } }
    good:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          create() {
            this.scale.on("resize", this.fit, this);
            this.events.once("shutdown", this.shutdown, this);
          }
          shutdown() { this.scale.off("resize", this.fit, this); }
        }
      - |
        class Scene {}
        export class Level extends Scene { shutdown() { this.music.stop(); } }

  - name: require-scene-shutdown-hook
    profile: strict
    message: This outlives the scene's run, and the scene does not listen for its own shutdown.
    why: Each restart of the scene adds another timer or listener beside the old one.
    fix: Undo it in a handler for `this.events.once("shutdown", …)`.
    code:
      call: [setInterval, "~this.events.{on,addListener}", "~this.scene.get().events.{on,addListener}"]
      inside: { all: [*scene], not: { has: { any: [*shutdown-hook, { call: "~*.events.{off,removeListener}" }] } } }
      not: { function: { key: "^constructor$" } }
    bad:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          create() { this.events.on("scored", this.count, this); }
        }
      - |
        import { Scene as Stage } from "phaser";
        export class Level extends Stage { create() { setInterval(() => this.spawn(), 500); } }
    good:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          create() {
            this.events.on("scored", this.count, this);
            this.events.once(Phaser.Scenes.Events.SHUTDOWN, () => this.events.off("scored", this.count, this));
          }
        }
      - |
        class Scene {}
        export class Level extends Scene { create() { this.events.on("scored", this.count); } }

  - name: no-unmanaged-global-listeners
    profile: strict
    message: This scene listens to something that outlives it, and never stops.
    why: The listener still fires after the scene has stopped, and each restart adds one more.
    fix: Remove the listener when the scene shuts down.
    code:
      any:
        - call: "~this.{game.events,sys.game.events,registry.events,scale,game.scale,sound,anims,textures}.on"
          not: { file: { call: "~*.{off,removeListener,removeAllListeners}" } }
        - call: [addEventListener, document.addEventListener]
          lacks_option: [signal, once]
          options_at: 2
          not: { file: { call: "~*removeEventListener" } }
      inside: *any-scene
    bad:
      - |
        import Phaser from "phaser";
        export class Hud extends Phaser.Scene {
          create() { this.scale.on("resize", this.fit, this); }
        }
      - |
        import { Scene as Stage } from "phaser";
        export class Hud extends Stage { create() { window.addEventListener("blur", this.pause); } }
    good:
      - |
        import Phaser from "phaser";
        export class Hud extends Phaser.Scene {
          create() {
            this.scale.on("resize", this.fit, this);
            this.events.once("shutdown", () => this.scale.off("resize", this.fit, this));
          }
        }
      - |
        export class Hud extends Phaser.Scene {
          create(addEventListener: Function) { addEventListener("blur", this.pause); }
        }

  - name: no-ignore-destroy
    profile: strict
    message: This makes the object ignore `destroy`.
    why: It outlives its scene, with its listeners and everything that it refers to.
    fix: Let it be destroyed, and keep what must last in the registry or in a scene that keeps running.
    code: { assign: "*.ignoreDestroy", value: { text: "^true$" } }
    bad: "player.ignoreDestroy = true;"
    good: ['scene.registry.set("lives", player.lives);', "player.ignoreDestroy = false;"]

  - name: no-phaser-alloc-in-update
    profile: strict
    level: warn
    message: This makes a new Phaser object on every frame.
    why: Game objects pile up in the scene, and short-lived ones make the garbage collector stall frames.
    fix: Make it once in `create` and reuse it, or take it from a pool.
    code:
      any:
        - { kind: NewExpression, call: "{phaser#,Phaser.}*" }
        - call: "~this.{,scene.}{add,make,physics.add}.{sprite,image,text,bitmapText,graphics,particles,group}"
        - call: "~this.{,scene.}add.{rectangle,circle,line,container,tileSprite,zone}"
      function: *frame
      not:
        any:
          - inside: { kind: [IfStatement, ConditionalExpression, LogicalExpression, SwitchCase] }
          - after: { kind: ReturnStatement, function: *frame }
    bad:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          update() { this.add.text(8, 8, `${this.score}`); }
        }
      - |
        import { Math as Maths, Scene } from "phaser";
        export class Level extends Scene { update() { this.aim(new Maths.Vector2(1, 0)); } }
    good:
      - |
        import Phaser from "phaser";
        export class Level extends Phaser.Scene {
          create() { this.label = this.add.text(8, 8, ""); }
          update() { this.label.setText(`${this.score}`); }
        }
      - |
        class Vector2 {}
        export class Level extends Phaser.Scene { update() { this.aim(new Vector2()); } }

  - name: no-global-phaser
    profile: opinionated
    level: warn
    message: This file uses the global `Phaser` without importing it.
    why: It works only if something else has already loaded a build that sets the global.
    fix: Import what you need from `phaser`.
    code:
      name: Phaser
      parent: { kind: StaticMemberExpression }
      not: { file: { import: phaser, type_only: false } }
    bad:
      - "export class Level extends Phaser.Scene {}"
      - "export const game = new window.Phaser.Game({});"
    good:
      - |
        import * as Phaser from "phaser";
        export class Level extends Phaser.Scene {}
      - "export const start = (Phaser: any) => new Phaser.Game({});"
      - "export const pause = (scene: Phaser.Scene) => scene.scene.pause();"

  - name: no-phaser-import-in-pure-layers
    profile: opinionated
    message: This domain code imports Phaser.
    why: The game's rules can then run and be tested only with a browser and a canvas.
    fix: Take plain data here, and move the engine's calls to a scene or an adapter.
    files: [domain, "src/{logic,rules,simulation}"]
    example_file: src/domain/damage.ts
    code: { import: [phaser, "phaser/*"] }
    bad: |
      import Phaser from "phaser";
      export const hurt = (health: number) => Phaser.Math.Clamp(health - 1, 0, 100);
    good: "export const hurt = (health: number) => Math.max(health - 1, 0);"

  - name: no-raw-scene-key-literal
    profile: opinionated
    message: This scene key is written as a bare string.
    why: The compiler cannot catch a misspelt or renamed key.
    fix: Use a shared constant for the key.
    code:
      any:
        - call: "~*.scene.{start,launch,run,switch,stop,pause,resume,sleep,wake,get,remove,isActive,bringToTop}"
          arg: { first: *literal }
        - kind: CallExpression
          text: '^super\s*\('
          any: [{ arg: { first: *literal } }, { option: { key: *literal } }]
          inside: *scene
    bad:
      - 'export const play = (menu: Phaser.Scene) => menu.scene.start("level");'
      - |
        import { Scene as Stage } from "phaser";
        export class Level extends Stage { constructor() { super({ key: "level" }); } }
    good:
      - |
        import { SceneKey } from "./keys";
        export const play = (menu: Phaser.Scene) => menu.scene.start(SceneKey.Level);
      - |
        class Scene { constructor(key: string) {} }
        export class Level extends Scene { constructor() { super("level"); } }

  - name: no-raw-texture-key-literal
    profile: opinionated
    level: warn
    message: This texture key is written as a bare string.
    why: A misspelt key compiles, and shows only as a placeholder in the game.
    fix: Use a shared constant for the key.
    code:
      any:
        - call: ["~*.load.{image,spritesheet,atlas,multiatlas,aseprite,svg}", "~*.setTexture", "~*.textures.get"]
          arg: { first: *literal }
        - { call: "~*.add.{image,sprite,staticImage,staticSprite,particles}", arg: { third: *literal } }
    bad:
      - 'export const spawn = (scene: Phaser.Scene) => scene.add.sprite(0, 0, "hero");'
      - 'export const load = (scene: Phaser.Scene) => scene.load.image("hero", "hero.png");'
    good: |
      import { TextureKey } from "./keys";
      export const spawn = (scene: Phaser.Scene) => scene.add.sprite(0, 0, TextureKey.Hero);
