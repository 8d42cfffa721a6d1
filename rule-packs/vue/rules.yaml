shared:
  - &components "**/*.vue"

rules:
  - name: no-ref-as-condition
    message: This tests a ref, not its value.
    why: A ref is an object, so the test always comes out the same.
    fix: Test its `.value`.
    # Names without a module are those that Nuxt and others import by themselves.
    code:
      any:
        - kind: [IfStatement, ConditionalExpression]
          value: &ref { kind: IdentifierReference, is: { call: "{vue#,#imports#,}{ref,shallowRef,computed}" } }
        - kind: UnaryExpression
          text: '^!'
          value: *ref
          # The guard of a template ref is only redundant where the value is read with `?.`.
          not:
            value: { is: { arguments: { max: 0 } } }
            parent: { kind: IfStatement, text: '^if \(![\w$]+\) return;?$' }
            function: { text: '\.value\?\.' }
        - { kind: LogicalExpression, text: '^[\w$]+\s*(&&|\|\|)', child: *ref, parent: { kind: IfStatement } }
    bad:
      - |
        import { ref } from "vue";
        const busy = ref(false);
        export const submit = () => { if (!busy) save(); };
      - |
        import { computed as derive } from "vue";
        const empty = derive(() => items.length === 0);
        export const label = () => (empty ? "None" : "Some");
      - src/Form.vue: |
          <script setup lang="ts">
          const busy = ref(false);
          function submit() { if (busy && dirty()) return; }
          </script>
    good:
      - |
        import { ref } from "vue";
        const busy = ref(false);
        export const submit = () => { if (!busy.value) save(); };
      - |
        const ref = (name: string) => branches.get(name);
        const main = ref("main");
        if (main) push(main);
      - |
        import { ref } from "vue";
        const field = ref<HTMLInputElement>();
        export function focus() {
          if (!field) return;
          field.value?.focus();
        }

  - name: no-reactive-destructure
    message: This copies plain values out of reactive state.
    why: The copies keep their first values when the state changes.
    fix: Destructure `toRefs(state)`, or read `state.name` where it is needed.
    # Only of state that is all plain values, since an object that is taken out stays reactive.
    code:
      kind: VariableDeclarator
      child: { kind: ObjectPattern }
      value:
        is:
          call: "{vue#,#imports#,}{reactive,shallowReactive}"
          arg:
            first:
              kind: ObjectExpression
              not: { child: { not: { value: { kind: [StringLiteral, NumericLiteral, BooleanLiteral] } } } }
      any: [{ not: { function: {} } }, { function: { key: '^(setup$|use[A-Z])' } }]
    bad:
      - |
        import { reactive } from "vue";
        const state = reactive({ count: 0 });
        const { count } = state;
      - |
        import { reactive as observe } from "vue";
        export function useCount() { const { count } = observe({ count: 0 }); return count; }
    good:
      - |
        import { reactive, toRefs } from "vue";
        const state = reactive({ count: 0 });
        const { count } = toRefs(state);
      - |
        import { reactive } from "vue";
        const form = reactive({ name: "" });
        const { user } = reactive({ user: { name: "" } });
        export function submit() { const { name } = form; save(name); }
      - |
        const reactive = <T,>(value: T) => value;
        const { count } = reactive({ count: 0 });

  - name: no-async-in-computed-properties
    message: This computed getter does asynchronous work.
    why: Its value is a promise, or comes too late, and what it reads afterwards is not tracked.
    fix: Load the value in a watcher, and keep it in a ref.
    files: *components
    example_file: src/Example.vue
    oxlint: vue/no-async-in-computed-properties
    mentions: '(?s)\bcomputed\b.*\b(async|await|then)\b'
    bad: |
      <script setup lang="ts">
      import { computed } from "vue";
      const user = computed(async () => await loadUser(id.value));
      </script>
    good: |
      <script setup lang="ts">
      import { ref, watchEffect } from "vue";
      const user = ref();
      watchEffect(async () => { user.value = await loadUser(id.value); });
      </script>

  - name: no-side-effects-in-computed-properties
    profile: strict
    message: This computed getter changes state.
    why: The change happens whenever Vue chooses to run the getter, and may set it off again.
    fix: Work on a copy, or make the change in a watcher.
    files: *components
    example_file: src/Example.vue
    oxlint: vue/no-side-effects-in-computed-properties
    mentions: '\bcomputed\b'
    bad: |
      <script setup lang="ts">
      import { computed, ref } from "vue";
      const posts = ref([]);
      const newest = computed(() => posts.value.reverse());
      </script>
    good: |
      <script setup lang="ts">
      import { computed, ref } from "vue";
      const posts = ref([]);
      const newest = computed(() => posts.value.toReversed());
      </script>

  - name: no-lifecycle-after-await
    message: This lifecycle hook is registered after an `await` in `setup()`.
    why: Vue no longer knows the component by then, so the hook never runs.
    fix: Register it before the first `await`.
    example_file: src/Example.vue
    oxlint: vue/no-lifecycle-after-await
    mentions: &waits '\basync\s+setup\b|\bsetup\s*:\s*async\b'
    bad: |
      <script>
      import { onMounted } from "vue";
      export default { async setup() { await load(); onMounted(start); } };
      </script>
    good: |
      <script>
      import { onMounted } from "vue";
      export default { async setup() { onMounted(start); await load(); } };
      </script>

  - name: no-watch-after-await
    level: warn
    error_in: strict
    message: This watcher is started after an `await` in `setup()`.
    why: It is not tied to the component, so it goes on after the component is gone.
    fix: Start it before the first `await`, or stop it yourself.
    example_file: src/Example.vue
    oxlint: vue/no-watch-after-await
    mentions: *waits
    bad: |
      <script>
      import { watch } from "vue";
      export default { async setup() { await load(); watch(query, search); } };
      </script>
    good: |
      <script>
      import { watch } from "vue";
      export default { async setup() { watch(query, search); await load(); } };
      </script>

  - name: no-deprecated-destroyed-lifecycle
    message: Vue 3 does not call `beforeDestroy` or `destroyed`.
    why: The clean-up never runs, so timers and listeners leak.
    fix: Rename the hook to `beforeUnmount` or `unmounted`.
    since: { vue: 3 }
    example_file: src/Example.vue
    oxlint: vue/no-deprecated-destroyed-lifecycle
    mentions: '\b(beforeDestroy|destroyed)\s*[(:]'
    bad: |
      <script>
      export default { beforeDestroy() { clearInterval(this.timer); } };
      </script>
    good: |
      <script>
      export default { beforeUnmount() { clearInterval(this.timer); } };
      </script>
