shared:
  - &jsx { kind: [JSXElement, JSXFragment] }
  - &component
    kind: function
    any:
      - { key: '^[A-Z]\w*[a-z]' }
      - { parent: { kind: ExportDefaultDeclaration } }
      - { parent: { call: "react#{memo,forwardRef}" } }
    has: *jsx
  - &top { any: [{ kind: Program }, { kind: ExportDeclaration }] }
  - &views "**/*.{tsx,jsx}"
  - &stories "**/*.stories.*"
  - &effect "react#{useEffect,useLayoutEffect}"
  - &safe
    any:
      - constant: true
      - is: { text: '(?i)(^|[^n])(saniti[sz]|escape)|purif|\bxss\(|\\u003c' }
      # What is imported as it is belongs to the program.
      - { kind: IdentifierReference, name: "*#*", not: { name: ["*#*@*", "*()*"] } }

rules:
  - name: dangerous-html-requires-sanitize
    level: warn
    error_in: [strict, security]
    message: This HTML goes into the page without being sanitized.
    why: Markup from a user can run scripts as whoever views it.
    fix: Pass it through a sanitizer such as DOMPurify, or render it as text. In JSON for a script, escape `<`.
    code:
      kind: [JSXAttribute, ObjectProperty]
      key: ^dangerouslySetInnerHTML$
      not:
        any:
          - value:
              option:
                __html:
                  any:
                    - is: { kind: TemplateLiteral, not: { child: { not: *safe } } }
                    - { all: [*safe], not: { is: { kind: TemplateLiteral } } }
          - value: { is: { kind: CallExpression, all: [*safe] } }
          - parent: { element: style }
    bad:
      - "export const Bio = ({ html }: Props) => <p dangerouslySetInnerHTML={{ __html: html }} />;"
      - |
        import DOMPurify from "dompurify";
        export const Title = ({ html }: Props) => <b dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(html) }} />;
        export const Body = (props: Props) => <p dangerouslySetInnerHTML={{ __html: props.body }} />;
      - |
        import type { Props } from "./props";
        export const Bio = ({ html }: Props) => createElement("p", { dangerouslySetInnerHTML: { __html: html } });
      - |
        import { memo } from "react";
        export const Bio = memo(({ html }) => <p dangerouslySetInnerHTML={{ __html: html }} />);
      - "const Data = ({ post }: Props) => <script dangerouslySetInnerHTML={{ __html: JSON.stringify(post) }} />;"
      - "const Bio = ({ a, b }: Props) => <p dangerouslySetInnerHTML={{ __html: `${sanitize(a)}<br>${b}` }} />;"
    good:
      - |
        import DOMPurify from "dompurify";
        export const Bio = ({ html }: Props) => <p dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(html) }} />;
      - 'export const Gap = () => <p dangerouslySetInnerHTML={{ __html: "&nbsp;" }} />;'
      - |
        export function Bio({ html }: Props) {
          const clean = useMemo(() => sanitizeHtml(html), [html]);
          return <p dangerouslySetInnerHTML={{ __html: clean }} />;
        }
      - 'import logo from "./logo.svg?raw"; export const Logo = () => <i dangerouslySetInnerHTML={{ __html: logo }} />;'
      - |
        export function Data({ post }: Props) {
          const json = JSON.stringify(post).replace(/</g, "\\u003c");
          return <script type="application/ld+json" dangerouslySetInnerHTML={{ __html: json }} />;
        }
      - "export const Theme = ({ css }: Props) => <style dangerouslySetInnerHTML={{ __html: css }} />;"

  - name: no-nested-component
    profile: strict
    message: This component is declared inside another.
    why: It is a new component on every render, so it loses its state and focus.
    fix: Move it to the top level, and pass what it needs as props.
    files: *views
    oxlint: react/no-unstable-nested-components
    options: { allowAsProps: true }
    mentions: '(?m)^[ \t]+(function|class|const|let)\s+[A-Z]'
    bad: |
      export function Form({ name }: Props) {
        const Field = () => <input defaultValue={name} />;
        return <Field />;
      }
    good: |
      const Field = ({ name }: Props) => <input defaultValue={name} />;
      export const Form = ({ name }: Props) => <Field name={name} />;

  - name: no-component-invocation
    profile: strict
    message: This component is called like a function.
    why: Its hooks then count as the caller's, and break when the call is conditional.
    fix: Render it as JSX.
    files: *views
    code:
      kind: CallExpression
      text: '^[A-Z]\w*[a-z]\w*\('
      any:
        - child: { kind: IdentifierReference, is: *component, key: '^[A-Z]' }
        - call: ["./*#*", "../*#*", "@/*#*", "~/*#*"]
          parent: { kind: JSXExpressionContainer, parent: *jsx }
    bad:
      - |
        const Header = () => <h1>Shop</h1>;
        export const Page = () => <main>{Header()}</main>;
      - |
        import { Header as Top } from "./header";
        export const Page = () => <main>{Top()}</main>;
    good:
      - |
        const Header = () => <h1>Shop</h1>;
        export const Page = () => <main><Header /></main>;
      - "export const Count = ({ count }: Props) => <b>{String(count)}</b>;"

  - name: no-derived-state-in-effect
    profile: strict
    message: This effect only stores a value that could be computed in render.
    why: The component renders twice, the first time with a stale value.
    fix: Compute the value in render, with `useMemo` if it is costly.
    oxlint: react/no-deriving-state-in-effects
    mentions: '(?s)\buseState\b.*\buseEffect\('
    bad: |
      import { useEffect, useState } from "react";
      export function Name({ first, last }: Props) {
        const [full, setFull] = useState("");
        useEffect(() => { setFull(first + " " + last); }, [first, last]);
        return <b>{full}</b>;
      }
    good: |
      export function Name({ first, last }: Props) {
        const full = first + " " + last;
        return <b>{full}</b>;
      }

  - name: no-cross-feature-imports
    profile: opinionated
    message: "`{subject}` belongs to another feature."
    why: Features that import each other cannot be changed or removed alone.
    fix: Move what both need to a shared folder, or join them in the page.
    files: "**/features/**"
    code: { import: "*", type_only: false }
    builtin: other-feature
    bad:
      - src/features/cart/total.ts: 'import { user } from "../auth/user";'
        src/features/auth/user.ts: "export const user = {};"
    good:
      - src/features/cart/total.ts: 'import { user } from "../../shared/user";'
        src/shared/user.ts: "export const user = {};"

  - name: component-file-purity
    profile: opinionated
    message: "`{subject}` is declared beside a component."
    why: Helpers, constants and types in a component's file are hard to find and to reuse.
    fix: Move it to a file of its own, and import it.
    files: *views
    except: [*stories, "**/{page,layout,route,root}.*", "**/{pages,routes}/**"]
    code:
      kind: [VariableDeclarator, Function, TSTypeAliasDeclaration, TSInterfaceDeclaration, TSEnumDeclaration]
      any: [{ parent: *top }, { parent: { kind: VariableDeclaration, parent: *top } }]
      file: *component
      not:
        any:
          - key: Props$
          - { kind: [VariableDeclarator, Function], key: '^[A-Z]\w*[a-z]' }
    bad: |
      const money = (cents: number) => (cents / 100).toFixed(2);
      export const Price = ({ cents }: Props) => <b>{money(cents)}</b>;
    good: |
      import { money } from "./money";
      export const Price = ({ cents }: Props) => <b>{money(cents)}</b>;

  - name: component-folder-structure
    profile: opinionated
    message: This component is outside the folders for components.
    why: Components that may be anywhere are hard to find.
    fix: Move the file under `components`, `views`, `features` or `ui`.
    files: *views
    except: [*stories, "**/{components,views,features,ui,app,pages,routes}/**", "**/{App,app,main,root,index}.*"]
    code: { kind: Program, has: { all: [*component], exported: true } }
    bad: [{ src/utils/Price.tsx: "export const Price = () => <b>0</b>;" }]
    good: [{ src/components/Price.tsx: "export const Price = () => <b>0</b>;" }]

  - name: index-must-reexport-default
    profile: opinionated
    message: This component folder's index does not pass on a default export.
    why: Importers have to reach into the folder.
    fix: Add `export { default } from` the component's file, and export its types too.
    files: "**/{components,views,ui}/**/[A-Z]*/index.ts"
    code: { kind: Program, not: { text: '\bexport\s+default\b|\bexport\s*\{[^}]*\bdefault\b' } }
    bad: [{ src/components/Card/index.ts: 'export type * from "./Card.types";' }]
    good:
      - src/components/Card/index.ts: |
          export { default } from "./Card";
          export type * from "./Card.types";

  - name: max-hooks-per-file
    profile: opinionated
    message: This file exports more than four hooks.
    why: A file with many hooks mixes unrelated concerns.
    fix: Split the hooks into files by concern.
    more_than: 4
    code: { kind: function, key: '^use[A-Z]', exported: true }
    bad: |
      export const useUser = () => useApi("user");
      export const useCart = () => useApi("cart");
      export const useOrders = () => useApi("orders");
      export const usePrices = () => useApi("prices");
      export const useTheme = () => useApi("theme");
    good: |
      export const useCart = () => useApi("cart");
      export const useOrders = () => useApi("orders");

  - name: one-component-per-file
    profile: opinionated
    message: This file already has a component.
    why: A component in another's file is hard to find.
    fix: Move it to a file of its own.
    files: *views
    except: *stories
    oxlint: react/no-multi-comp
    mentions: '(?s)\b(function|const|class)\s+[A-Z].*\b(function|const|class)\s+[A-Z]'
    bad: |
      function Row() { return <li />; }
      export function List() { return <ul><Row /></ul>; }
    good: |
      import { Row } from "./Row";
      export function List() { return <ul><Row /></ul>; }

  - name: forwardref-display-name
    profile: opinionated
    message: This `forwardRef` component has no name.
    why: Warnings and developer tools cannot say which component it is.
    fix: Set its `displayName`, or pass a named function.
    files: *views
    oxlint: react/display-name
    mentions: '\bforwardRef\b'
    bad: |
      import { forwardRef } from "react";
      export const Input = forwardRef((props, ref) => <input ref={ref} {...props} />);
    good: |
      import { forwardRef } from "react";
      export const Input = forwardRef((props, ref) => <input ref={ref} {...props} />);
      Input.displayName = "Input";

  - name: no-anonymous-useEffect
    profile: opinionated
    message: This effect has no name.
    why: A reader has to work out what it is for, and stack traces do not say.
    fix: Pass a named function, as in `useEffect(function syncTitle() {…})`.
    code: { call: *effect, arg: { first: { kind: function, not: { text: '^(async\s+)?function\s+[\w$]' } } } }
    bad:
      - |
        import { useEffect } from "react";
        export const useTitle = (title: string) => useEffect(() => { document.title = title; }, [title]);
      - |
        import { useEffect as effect } from "react";
        export const useStart = () => effect(function () { start(); }, []);
    good:
      - |
        import { useEffect } from "react";
        export const useTitle = (title: string) => useEffect(function syncTitle() { show(title); }, [title]);
      - "export const run = (useEffect: Runner) => useEffect(() => start());"

  - name: no-inline-jsx-functions
    profile: opinionated
    level: warn
    message: This function is written inside an attribute.
    why: Logic in the markup hides its structure.
    fix: Give the function a name above the JSX.
    except: *stories
    code: { kind: JSXAttribute, value: { kind: function } }
    bad: "export const Save = ({ id }: Props) => <button onClick={() => save(id)} />;"
    good: |
      export function Save({ id }: Props) {
        const handleClick = () => save(id);
        return <button onClick={handleClick} />;
      }

  - name: no-jsx-computation
    profile: opinionated
    message: This value is computed inside the JSX.
    why: Logic in the markup hides its structure.
    fix: Compute it above, and use its name here.
    except: *stories
    code:
      kind: JSXExpressionContainer
      value:
        any:
          - call: "*.{map,flatMap,filter,reduce,sort,toSorted,find}"
          - { kind: BinaryExpression, text: '^[^=<>"''`]*\s[-+*/%]\s[^=<>"''`]*$' }
          - { kind: LogicalExpression, child: { kind: LogicalExpression } }
    bad:
      - "export const Total = ({ price, count }: Props) => <b>{price * count}</b>;"
      - "export const List = ({ rows }: Props) => <ul>{rows.map(toRow)}</ul>;"
    good: |
      export function Total({ price, count }: Props) {
        const total = price * count;
        return <b>{total}</b>;
      }

  - name: no-loading-text-use-skeleton
    profile: opinionated
    message: This shows text or a spinner while it loads.
    why: The layout jumps when the content arrives.
    fix: Show a `Skeleton` in the shape of the content.
    except: [*stories, "**/*{button,Button,spinner,Spinner}.*"]
    code:
      any:
        - { kind: JSXText, string: '(?i)^\s*loading\s*(\.{3}|…)?\s*$', not: { parent: { text: sr-only } } }
        - { element: "~{Spinner,LoadingSpinner,CircularProgress}", not: { inside: { text: '(?i)^<button\b' } } }
    bad:
      - "export const Orders = ({ busy }: Props) => (busy ? <p>Loading...</p> : <Table />);"
      - |
        import { Spinner } from "./spinner";
        export const Orders = ({ busy }: Props) => (busy ? <Spinner /> : <Table />);
    good:
      - "export const Orders = ({ busy }: Props) => (busy ? <Skeleton /> : <Table />);"
      - "export const Save = () => <Button><Spinner /></Button>;"
      - src/button.tsx: "export const Button = () => <Slot><Spinner /></Slot>;"

  - name: no-react-fc
    profile: opinionated
    message: This component is typed with `FC`.
    why: It rules out type parameters, and adds nothing to typed props.
    fix: Give the props parameter the type.
    code:
      kind: TSTypeReference
      name: ["react#{FC,FunctionComponent,VFC}", "React.{FC,FunctionComponent,VFC}"]
      parent: { parent: { kind: VariableDeclarator, value: { kind: function } } }
    bad:
      - |
        import type { FC } from "react";
        export const Title: FC<Props> = ({ text }) => <h1>{text}</h1>;
      - |
        import type { FunctionComponent as View } from "react";
        export const Title: View = () => <h1 />;
      - "export const Title: React.FC = () => <h1 />;"
    good:
      - "export const Title = ({ text }: Props) => <h1>{text}</h1>;"
      - |
        type FC = () => string;
        export const title: FC = () => "Shop";

  - name: no-state-in-component-body
    profile: opinionated
    message: This component holds its own state.
    why: State that is mixed with markup cannot be tested or reused alone.
    fix: Move the state into a hook in a `.hooks.ts` file beside it.
    files: *views
    except: *stories
    code: { call: "react#{useState,useReducer}", function: *component }
    bad:
      - |
        import { useState } from "react";
        export function Menu() {
          const [open] = useState(false);
          return <nav hidden={!open} />;
        }
      - |
        import { useState as useValue } from "react";
        export const Menu = () => <nav hidden={useValue(false)[0]} />;
    good:
      - |
        import { useMenu } from "./Menu.hooks";
        export function Menu() {
          const { open } = useMenu();
          return <nav hidden={!open} />;
        }
      - "export const Menu = ({ useState }: Props) => <nav hidden={useState()} />;"
