use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use forge_seam::{EntryKind, RepoPath, Tree};
use forge_ts_syntax::fixtures::{path, tree_of};
use proptest::prelude::*;
use swc_common::BytePos;
use swc_ecma_ast::{
    CallExpr, Callee, ExportAll, Expr, ImportDecl, Lit, NamedExport, TsExternalModuleRef, TsImportType,
};
use swc_ecma_visit::{Visit, VisitWith};

use crate::{Graph, Module, View};

fn edited(tree: &Tree, name: &str, old: &str, new: &str) -> Arc<Tree> {
    let text = tree.text(&path(name)).unwrap();
    assert!(text.contains(old));
    Arc::new(tree.with([(path(name), Some((EntryKind::File, text.replace(old, new).into_bytes())))]))
}

const LIBRARY: &[(&str, &str)] = &[
    (
        "tsconfig.json",
        r#"{"compilerOptions": {"module": "preserve", "types": [], "paths": {"lib": ["./src/index.ts"], "~/*": ["./src/*"]}}, "files": ["app.ts"]}"#,
    ),
    (
        "src/math.ts",
        "export function half(n: number): number {\n  return n / 2;\n}\nexport function twice(n: number): number {\n  return n * 2;\n}\n",
    ),
    (
        "src/core/index.ts",
        "export * as math from \"../math.js\";\nexport { twice as double } from \"~/math\";\nexport type Later = import(\"./later\").Later;\n",
    ),
    ("src/core/later.ts", "export type Later = 1;\n"),
    ("src/lazy.tsx", "export default 1;\n"),
    ("src/unused.ts", "export {};\n"),
    ("src/index.ts", "import * as core from \"./core\";\nexport { core as z };\nexport * from \"./core\";\n"),
    (
        "app.ts",
        "import { z, double } from \"lib\";\nexport const a = z.math.half(1);\nexport const b = double(1);\nexport const c = () => import(\"./src/lazy\");\n",
    ),
    ("one.test.ts", "import * as lib from \"lib\";\ntest(\"a\", () => lib.math.twice(1));\n"),
    ("two.test.ts", "import { a } from \"./app\";\ntest(\"b\", () => a);\n"),
];

#[test]
fn an_edit_leads_through_barrels_to_the_users_of_that_name_alone() {
    let (graph, base) = (Graph::new(Path::new("/repo")), Arc::new(tree_of(LIBRARY)));
    drop(graph.at(&base));
    let math = [path("src/math.ts")];
    let signature = edited(&base, "src/math.ts", "half(n: number)", "half(n: string)");
    let [direct, indirect] = graph.at(&signature).rings_of_users(&base, &math);
    assert_eq!(Vec::from_iter(direct), [(path("app.ts"), Vec::from_iter(std::iter::once(2..=2)))]);
    assert_eq!(Vec::from_iter(indirect.into_keys()), [path("two.test.ts")]);

    let body = edited(&base, "src/math.ts", "n / 2", "n / 3");
    let view = graph.at(&body);
    assert!(view.rings_of_users(&base, &math)[0].is_empty());
    let scores = view.test_scores(&base, &math);
    assert!(scores[&path("two.test.ts")] > scores.get(&path("one.test.ts")).copied().unwrap_or(0.0));
}

#[test]
fn a_shape_changes_exactly_when_other_files_could_tell() {
    let same = |then: &str, old: &str, new: &str| {
        Module::read(&path("a.ts"), then).shape == Module::read(&path("a.ts"), &then.replace(old, new)).shape
    };
    assert!(same("export function f(): number { return 1; }", "1", "2"));
    assert!(same(
        "export const f: () => number = () => 1;\nexport class A { m(): void { f(); } n: number = 1 }",
        "1",
        "2"
    ));
    assert!(same("// One.\ntest(\"a\", () => { 1; });", "1", "2"));
    assert!(!same("export function f() { return 1; }", "1", "\"a\""));
    assert!(!same("export class A { n; constructor() { this.n = 1; } }", "1", "\"a\""));
    assert!(!same("const a: string | number = 1;\nexport const b = () => a;", "= 1", "= \"a\""));
    assert!(!same("export function f(): void { import(\"./a\"); }", "./a", "./b"));
    assert!(!same("/// <reference lib=\"dom\" />\nexport {};", "dom", "webworker"));
}

fn edges(view: &View) -> BTreeSet<(RepoPath, RepoPath)> {
    view.importers
        .iter()
        .flat_map(|(target, importers)| importers.iter().map(|importer| (importer.clone(), target.clone())))
        .collect()
}

#[test]
fn the_files_that_it_reaches_are_those_that_tsc_lists_needs_node() {
    let folder = tempfile::TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (name, text) in LIBRARY {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), text).unwrap();
    }
    let tsc = [
        "exec",
        "--yes",
        "--prefer-offline",
        "--package",
        "typescript@6.0.3",
        "--",
        "tsc",
        "--listFilesOnly",
        "--jsx",
        "preserve",
    ];
    let listed = String::from_utf8(Command::new("npm").args(tsc).current_dir(&root).output().unwrap().stdout).unwrap();
    let listed: BTreeSet<RepoPath> = listed.lines().filter_map(|line| RepoPath::below(&root, line)).collect();

    let edges = edges(&Graph::new(&root).at(&Arc::new(tree_of(LIBRARY))));
    let mut reached = BTreeSet::from([path("app.ts")]);
    while let Some((_, target)) =
        edges.iter().find(|(importer, target)| reached.contains(importer) && !reached.contains(target))
    {
        reached.insert(target.clone());
    }
    assert_eq!((reached.len(), &reached), (6, &listed));
}

/// What an independent parser finds to be imported.
#[derive(Default)]
struct Requests(BTreeSet<String>);

impl Requests {
    fn add(&mut self, source: &swc_ecma_ast::Str) {
        self.0.insert(source.value.to_string_lossy().into_owned());
    }
}

impl Visit for Requests {
    fn visit_import_decl(&mut self, import: &ImportDecl) {
        self.add(&import.src);
    }

    fn visit_named_export(&mut self, export: &NamedExport) {
        export.src.iter().for_each(|source| self.add(source));
    }

    fn visit_export_all(&mut self, export: &ExportAll) {
        self.add(&export.src);
    }

    fn visit_ts_import_type(&mut self, import: &TsImportType) {
        self.add(&import.arg);
    }

    fn visit_ts_external_module_ref(&mut self, reference: &TsExternalModuleRef) {
        self.add(&reference.expr);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let loads = matches!(&call.callee, Callee::Import(_))
            || call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require"));
        if let Some(Expr::Lit(Lit::Str(source))) = call.args.first().filter(|_| loads).map(|argument| &*argument.expr) {
            self.add(source);
        }
        call.visit_children_with(self);
    }
}

const FORMS: &[&str] = &[
    "import \"@\";",
    "import a# from '@';",
    "import * as n# from \"@\";",
    "import type { T as T# } from \"@\";",
    "import { type U as U#, v as v# } from \"@\" with { type: \"json\" };",
    "export * from \"@\";",
    "export * as e# from \"@\";",
    "export { x as x# } from \"@\";",
    "export type { Y as Y# } from \"@\";",
    "export {} from \"@\";",
    "type I# = typeof import(\"@\");",
    "import r# = require(\"@\");",
    "async function f#() { return [await import(\"@\")]; }",
    "const c# = require(\"@\").y;",
    "// import \"@\";",
    "const s# = `import \"@\"`;",
    "const o# = loader.require(\"@\");",
    "const d# = /import(\"@\")/;",
];
const NAMES: &[&str] = &["a.ts", "a.tsx", "b.ts", "a/index.ts", "b/index.ts", "a/b.ts", "index.ts"];
const SPECIFIERS: &[&str] = &["./a", "./b", "./a.js", "../b", "./a/b", ".", "..", "./b/"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn it_finds_the_imports_that_swc_finds(lines in prop::collection::vec((prop::sample::select(FORMS), "[a-zé]{1,3}"), 0..10)) {
        let text: String = lines.iter().enumerate().map(|(n, (form, name))| form.replace('#', &n.to_string()).replace('@', name) + "\n").collect();
        let input = swc_ecma_parser::StringInput::new(&text, BytePos(1), BytePos(1 + text.len() as u32));
        let parsed = swc_ecma_parser::Parser::new(swc_ecma_parser::Syntax::Typescript(Default::default()), input, None).parse_module().unwrap();
        let mut theirs = Requests::default();
        parsed.visit_with(&mut theirs);
        prop_assert_eq!(BTreeSet::from_iter(Module::read(&path("a.ts"), &text).requests), theirs.0);
    }

    #[test]
    fn following_edits_gives_the_graph_that_a_fresh_start_gives(
        steps in prop::collection::vec((prop::sample::select(NAMES), prop::option::weighted(0.7, prop::sample::subsequence(SPECIFIERS, 0..4))), 1..14),
    ) {
        let (graph, mut tree) = (Graph::new(Path::new("/repo")), Arc::new(tree_of(&[])));
        for (name, imports) in steps {
            let text = imports.map(|imports| imports.iter().map(|specifier| format!("import \"{specifier}\";\n")).collect::<String>());
            tree = Arc::new(tree.with([(path(name), text.map(|text| (EntryKind::File, text.into_bytes())))]));
            prop_assert_eq!(edges(&graph.at(&tree)), edges(&Graph::new(Path::new("/repo")).at(&tree)));
        }
    }
}
