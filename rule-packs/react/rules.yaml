shared:
  - &component
    kind: function
    async: false
    not: { inside: { kind: function } }
    any: [{ key: '^(use)?[A-Z]' }, { has: { kind: [JSXElement, JSXFragment] } }]
  # The answer is the same on every render.
  - &fixed
    value:
      text: >-
        (?x) ^!?\(?(typeof\s(window|document)\b | process\.env\. | import\.meta\. | Platform\.OS)
        | ^!?(\w+\.)*[A-Z_][A-Z_\d]+$
        | \bis(Desktop|Native|Web|Server|Browser|Electron|Android|IOS)\w*\(\)
  - &fixed_list { call: "*.{map,flatMap}", receiver: { text: '^(Object\.\w+\()?[A-Z][A-Z_\d]+\)?$' } }
  - &branch { kind: [IfStatement, SwitchCase, loop], not: *fixed }
  # What is only named like a hook may be called anywhere, so handlers and effects are judged for these alone.
  - &own_hook { call: "react#use{State,Effect,LayoutEffect,Memo,Callback,Ref,Context,Reducer}" }
  # A list that is stored or handed on may be given its keys later.
  - &rendered_list
    call: ["*.{map,flatMap}", Array.from]
    not: { call: ["react#Children.map", "~{,React.}Children.map"] }
    any:
      - &shown
        parent:
          any:
            - { kind: JSXExpressionContainer, parent: { kind: [JSXElement, JSXFragment] } }
            - { kind: ArrowFunctionExpression, key: '^[A-Z]' }
            - { kind: ReturnStatement, function: { key: '^[A-Z]' } }
      - parent: { kind: [ConditionalExpression, LogicalExpression], any: [*shown, { parent: *shown }] }
  - &item_maker { kind: function, callback_of: *rendered_list }
  - &returned_item
    parent:
      any:
        - { kind: ArrowFunctionExpression, all: [*item_maker] }
        - { kind: ReturnStatement, function: *item_maker }

rules:
  - name: rules-of-hooks
    level: warn
    error_in: strict
    message: This hook is not called at the top level of a component or of another hook.
    why: React knows hooks by their order, so one that is skipped on some render crashes it or mixes up state.
    fix: Call the hook before any branch, loop or early return, and outside callbacks.
    except: ["**/*.stories.*", "**/*.{vue,svelte,astro}"]
    code:
      kind: CallExpression
      text: '^(React\.)?use[A-Z]'
      call: "~{,React.}use*"
      not:
        any: [{ call: ["~*()*", "~use*.*"] }, { function: { text: 'eslint-disable.*rules-of-hooks' } }]
      any:
        - function: *component
          any:
            - after:
                kind: ReturnStatement
                function: *component
                not: { inside: { kind: IfStatement, all: [*fixed] } }
            - inside: { kind: BlockStatement, parent: *branch, function: *component }
            - parent:
                kind: [LogicalExpression, ConditionalExpression]
                not: { any: [{ text: '^[(!]*(React\.)?use[A-Z]' }, *fixed] }
        - function:
            callback_of:
              call: "*.{map,flatMap}"
              inside: { kind: JSXExpressionContainer }
              not:
                any:
                  - *fixed_list
                  # A list in an entry of such a table.
                  - receiver: { kind: IdentifierReference }
                    function: { callback_of: { all: [*fixed_list], text: '^Object\.' } }
        - all: [*own_hook]
          function:
            any:
              - callback_of: { call: "react#use{Effect,LayoutEffect}" }
              - { key: '^(handle|on)[A-Z]', inside: *component }
    bad:
      - |
        export function Panel({ open }: Props) {
          if (!open) return null;
          const [tab] = useState(0);
          return <Tabs at={tab} />;
        }
      - |
        export function useTitle(title?: string) {
          if (title) {
            useEffect(() => show(title), [title]);
          }
        }
      - "export const Name = ({ user }: Props) => <b>{(user ?? useUser()).name}</b>;"
      - "export const Prices = ({ ids }: Props) => <p>{ids.map((id) => usePrice(id))}</p>;"
      - |
        import { useState } from "react";
        export function Form() {
          const handleSave = () => useState(true);
          return <button onClick={handleSave} />;
        }
    good:
      - |
        export function Panel({ open }: Props) {
          const [tab] = useState(0);
          return open ? <Tabs at={tab} /> : null;
        }
      - |
        export function Coupon({ code }: Props) {
          const redeem = async () => { if (!code) return; await useCoupon(code); };
          const theme = useTheme() ?? LIGHT;
          if (useIsPhone()) return null;
          return <button className={theme} onClick={redeem} />;
        }
      - "export const parts = { table(props: Props) { const [wide] = useState(false); return <Grid wide={wide} />; } };"
      - |
        export function useWidth() {
          if (typeof window === "undefined") return 0;
          return useSyncExternalStore(onResize, () => innerWidth);
        }
      - |
        export function Updates() {
          if (!settings.HAS_UPDATER) return null;
          if (isElectron()) { useTrayIcon(); }
          return <b>{useVersion()}</b>;
        }
      - |
        export function Field({ form }: Props) {
          // eslint-disable-next-line react-hooks/rules-of-hooks -- a field never changes its form
          return <b>{form && useErrors(form)}</b>;
        }
      - |
        export function Exit({ user }: Props) {
          if (!user) return null;
          return <b>{useSession.getState().name}</b>;
        }
      - "export const Rates = () => <p>{CURRENCIES.map((code) => useRate(code))}</p>;"
      - "const Keys = () => <p>{Object.values(ROWS).map((row) => <b>{row.map((key) => useLabel(key))}</b>)}</p>;"

  - name: hook-needs-component
    profile: strict
    message: By the names here, this is a hook that is called outside the top level of a component or hook.
    why: React's linter and compiler know hooks and components only by their names.
    fix: Name a component with a capital, start only a hook's name with `use`, and call hooks at the top level.
    except: ["**/*.stories.*", "**/*.{vue,svelte,astro}"]
    oxlint: react/rules-of-hooks
    mentions: '\buse[A-Z]\w*\s*[(<]'
    bad: "export const renderBadge = () => <b>{useUser().name}</b>;"
    good: "export const Badge = () => <b>{useUser().name}</b>;"

  - name: jsx-key
    level: warn
    error_in: strict
    message: This element of a list has no `key`.
    why: When the list changes, React gives one item's state to another.
    fix: Add a `key` that identifies the item, such as its id. In place of `<>`, use `<Fragment key={…}>`.
    files: "**/*.{tsx,jsx,js}"
    code:
      kind: [JSXElement, JSXFragment]
      all:
        - any: [{ kind: JSXFragment }, { child: { kind: JSXOpeningElement, lacks_option: key } }]
        - any:
            - *returned_item
            - parent:
                kind: [ConditionalExpression, LogicalExpression]
                any: [*returned_item, { parent: { kind: ConditionalExpression, all: [*returned_item] } }]
      # An email or a PDF is rendered once, so its lists never change.
      not: { file: { import: ["@react-email/*", "react-email", "jsx-email", "@react-pdf/renderer"] } }
    bad:
      - "export const List = ({ users }: Props) => users.map((user) => <Row user={user} />);"
      - "const List = ({ users }: Props) => <dl>{users?.map((user) => <><dt key={user.id} /><dd /></>)}</dl>;"
      - "const List = ({ users }: Props) => <ul>{users && users.map((one) => { return one.on && <li />; })}</ul>;"
    good:
      - "export const List = ({ users }: Props) => users.map((user) => <Row key={user.id} user={user} />);"
      - "const Menu = ({ options }: Props) => <ul>{options.map((option) => <li {...propsOf(option)} />)}</ul>;"
      - "const Gallery = ({ urls }: Props) => <Carousel slides={urls.map((url) => <img src={url} />)} />;"
      - "const List = ({ users }: Props) => <ul>{Children.toArray(users.map((user) => <li>{user.name}</li>))}</ul>;"
      - "const Steps = ({ children }: Props) => <ol>{Children.map(children, (step) => <li>{step}</li>)}</ol>;"
      - |
        import { Text } from "@react-pdf/renderer";
        export const Receipt = ({ lines }: Props) => lines.map((line) => <Text>{line}</Text>);

  - name: no-random-key
    profile: strict
    message: This `key` is different on every render.
    why: React builds the element anew each time, and it loses its state and focus.
    fix: Use something that stays with the item, such as its id.
    code:
      call: [Math.random, crypto.randomUUID, "crypto#randomUUID", "uuid#{v4,v7}", "nanoid#nanoid"]
      parent: { kind: JSXExpressionContainer, parent: { kind: JSXAttribute, key: ^key$ } }
      function: { callback_of: { call: "*.map", inside: { kind: JSXExpressionContainer } } }
    bad:
      - "const List = ({ rows }: Props) => <ul>{rows.map((row) => <Row key={Math.random()} row={row} />)}</ul>;"
      - |
        import { v4 as id } from "uuid";
        const List = ({ rows }: Props) => <ul>{rows.map((row) => <Row key={id()} row={row} />)}</ul>;
    good:
      - "const List = ({ rows }: Props) => <ul>{rows.map((row) => <Row key={row.id} row={row} />)}</ul>;"
      - "const List = ({ rows, nanoid }: Props) => <ul>{rows.map((row) => <Row key={nanoid(row)} />)}</ul>;"

  - name: no-leaked-zero
    level: warn
    error_in: strict
    message: When this length is 0, React renders the 0.
    why: A stray "0" shows on the page, and React Native crashes on it.
    fix: Compare the length, as in `list.length > 0 &&`.
    code:
      kind: LogicalExpression
      text: '^[\w$.?!]+\.length\s*&&'
      child: { name: "*.length" }
      parent: { kind: JSXExpressionContainer, parent: { kind: [JSXElement, JSXFragment] } }
      # The component has already returned for an empty list. A matcher cannot tell that it is the same list.
      not: { after: { kind: IfStatement, text: '^if \((![\w$.?]+\.length|[\w$.]+\.length ===? 0)\)[\s{]*return\b' } }
    bad:
      - "export const Cart = ({ items }: Props) => <div>{items.length && <Total items={items} />}</div>;"
      - "export const Cart = ({ cart }: Props) => <>{cart?.items.length && <Total />}</>;"
    good:
      - "export const Cart = ({ items }: Props) => <div>{items.length > 0 && <Total items={items} />}</div>;"
      - "export const Cart = ({ items }: Props) => <div>{items.length && items[0].free ? <Free /> : null}</div>;"
      - |
        export function Cart({ items }: Props) {
          if (!items.length) return null;
          return <div>{items.length && <Total items={items} />}</div>;
        }

  - name: no-mutated-state
    level: warn
    error_in: strict
    message: The state is changed in place, and then set to the same object.
    why: React sees the value that it already has, and does not render again.
    fix: Give the setter a changed copy, as in `setItems([...items, item])`.
    code:
      call: "react#useState().[]"
      arg: { first: { kind: IdentifierReference, name: "react#useState().[]" } }
      after:
        call: "react#useState().[].{push,pop,shift,unshift,splice,sort,reverse,add,delete,set}"
        parent: { kind: ExpressionStatement }
    bad:
      - |
        import { useState } from "react";
        export function useTags() {
          const [tags, setTags] = useState<string[]>([]);
          return (tag: string) => { tags.push(tag); setTags(tags); };
        }
      - |
        import { useState as useValue } from "react";
        export function useTags() {
          const [tags, setTags] = useValue(new Set());
          return (tag: string) => { const next = tags; next.add(tag); setTags(next); };
        }
    good:
      - |
        import { useState } from "react";
        export function useTags() {
          const [tags, setTags] = useState<string[]>([]);
          return (tag: string) => setTags([...tags, tag]);
        }
      - |
        export function add(useState: Store, tag: string) {
          const [tags, setTags] = useState();
          tags.push(tag);
          setTags(tags);
        }

  - name: set-state-in-render
    message: This sets state on every render.
    why: Each render starts another, until React gives up with an error.
    fix: Set it in an event handler, or compute the value without state.
    code:
      call: "react#useState().[]"
      text: '^set[A-Z]\w*\('
      function: *component
      not:
        any:
          - inside: { kind: [IfStatement, ConditionalExpression, LogicalExpression, SwitchCase, CatchClause, loop] }
          - after: { kind: ReturnStatement, function: *component }
    bad: |
      import { useState } from "react";
      export function Counter() {
        const [count, setCount] = useState(0);
        return <button onClick={setCount(count + 1)}>{count}</button>;
      }
    good:
      - |
        import { useState } from "react";
        export function Counter() {
          const [count, setCount] = useState(0);
          return <button onClick={() => setCount(count + 1)}>{count}</button>;
        }
      - |
        import { useState } from "react";
        export function Trend({ count }: Props) {
          const [last, setLast] = useState(count);
          if (last !== count) setLast(count);
          return <b>{last}</b>;
        }
      - |
        import { useMemo, useState } from "react";
        export function Pages({ rows }: Props) {
          const [page, setPage] = useState(0);
          return useMemo(() => {
            if (page > rows.length) setPage(0);
            return <b>{rows[page]}</b>;
          }, [rows, page]);
        }

  - name: exhaustive-deps
    profile: strict
    level: warn
    message: This hook's dependencies are not the values that it reads.
    why: It keeps the values of an earlier render, or runs more often than it should.
    fix: List each prop, state and local value that the function reads.
    oxlint: react/exhaustive-deps
    mentions: '\buse(Effect|LayoutEffect|Callback|Memo|ImperativeHandle)\b'
    bad: |
      export function useRoom(id: string) {
        useEffect(() => join(id), []);
      }
    good: |
      export function useRoom(id: string) {
        useEffect(() => join(id), [id]);
      }
