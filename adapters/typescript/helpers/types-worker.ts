// Keeps TypeScript 5 or 6 warm, behind the part of TypeScript 7's API protocol that forge uses,
// and three questions about symbols that take several calls there.
// Usage: node types-worker.ts FOLDER_OF_THE_TYPESCRIPT_PACKAGE
import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { serve } from "./rpc.ts";
import type TS from "typescript-6";

interface Project {
  config: string;
  parsed: TS.ParsedCommandLine;
  service: TS.LanguageService;
  predecessor?: TS.LanguageService;
}

interface Query {
  project: number;
  files?: string[];
  lines?: { start: number; end: number }[];
  cancellation: string;
}

interface Place {
  file: string;
  position: number;
  flags?: number;
}

interface Changes {
  openProjects: string[];
  closeProjects: string[];
  fileNotifications: { invalidateAll?: true; changed?: string[]; created?: string[]; deleted?: string[] };
  fileSystem?: { files: Record<string, string> };
}

const ts: typeof TS = createRequire(import.meta.url)(String(process.argv[2]));
// As in tsc, comments are parsed only where they bear on types.
const jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;
const registry = ts.createDocumentRegistry(ts.sys.useCaseSensitiveFileNames, process.cwd(), jsDocParsingMode);
const projects = new Map<number, Project>();
/** Files that exist only here. */
const layer = new Map<string, string>();
/** The files that have been asked for. */
const known = new Map<string, { version: number; text: string | undefined }>();
let recent: TS.LanguageService[] = [];
const MOST_PROGRAMS = 8;
let handles = 0;
let snapshot = 0;
/** A service that has let go of its program builds another only for a new version. */
let evictions = 0;

/** What the disk has said since a file last came or went. */
const answers = new Map<string, unknown>();

function remembered<T>(topic: string, ask: (name: string) => T): (name: string) => T {
  return (name) => {
    if (!answers.has(topic + name)) answers.set(topic + name, ask(name));
    return answers.get(topic + name) as T;
  };
}

const system: TS.ParseConfigFileHost & TS.System = {
  ...ts.sys,
  readFile: (name) => layer.get(name) ?? ts.sys.readFile(name),
  fileExists: (name) => layer.has(name) || ts.sys.fileExists(name),
  onUnRecoverableConfigFileDiagnostic(diagnostic) {
    throw new Error(ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n"));
  },
};

function fileAt(name: string) {
  const file = known.get(name) ?? { version: snapshot, text: system.readFile(name) };
  known.set(name, file);
  return file;
}

/** A text that can say how it differs from an earlier one, so that only that part is parsed again. */
function snapshotOf(text: string): TS.IScriptSnapshot {
  return {
    getText: (start, end) => text.slice(start, end),
    getLength: () => text.length,
    getChangeRange(earlier) {
      const old = earlier.getText(0, earlier.getLength());
      const shorter = Math.min(old.length, text.length);
      let [head, tail] = [0, 0];
      while (head < shorter && old.charCodeAt(head) === text.charCodeAt(head)) head++;
      while (tail < shorter - head && old.charCodeAt(old.length - tail - 1) === text.charCodeAt(text.length - tail - 1))
        tail++;
      return { span: { start: head, length: old.length - head - tail }, newLength: text.length - head - tail };
    },
  };
}

/** Like `realpath`, but the file need not exist. */
function followLinks(name: string): string {
  return existsSync(name) ? realpathSync(name) : join(followLinks(dirname(name)), basename(name));
}

function outputsOf(reference: TS.ProjectReference) {
  const config = ts.resolveProjectReferencePath(reference);
  const parsed = system.fileExists(config) ? ts.getParsedCommandLineOfConfigFile(config, undefined, system) : undefined;
  return parsed?.fileNames.flatMap((name) => ts.getOutputFileNames(parsed, name, false)) ?? [];
}

function load(config: string): Project {
  const parsed = ts.getParsedCommandLineOfConfigFile(config, undefined, system);
  if (!parsed) throw new Error(`cannot read ${config}`);
  const outputs = new Set(parsed.projectReferences?.flatMap(outputsOf));
  // TypeScript finds an unbuilt output behind a link by itself, but not if the path has a character such as "(".
  const isLinkedOutput = (name: string) =>
    outputs.size > 0 && /node_modules.*\.d\.[cm]?ts$/.test(name) && outputs.has(followLinks(name));
  const host = {
    ...system,
    fileExists: remembered(`file in ${config}`, (name) => system.fileExists(name) || isLinkedOutput(name)),
    directoryExists: remembered("folder", system.directoryExists),
    realpath: remembered("link", followLinks),
    readFile: (name: string) => fileAt(name).text,
    jsDocParsingMode,
    useCaseSensitiveFileNames: () => system.useCaseSensitiveFileNames,
    // Referenced projects are read from their sources, so nothing has to be built first.
    useSourceOfProjectReferenceRedirect: () => true,
    getProjectReferences: () => parsed.projectReferences,
    getProjectVersion: () => `${snapshot}.${evictions}`,
    getCompilationSettings: () => parsed.options,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => parsed.fileNames,
    getScriptVersion: (name: string) => String(fileAt(name).version),
    getScriptSnapshot(name: string) {
      const { text } = fileAt(name);
      return text === undefined ? undefined : snapshotOf(text);
    },
  };
  return { config, parsed, service: ts.createLanguageService(host, registry) };
}

function update({ openProjects, closeProjects, fileNotifications, fileSystem }: Changes) {
  clearTimeout(rehearsal);
  const { invalidateAll, changed = [], created = [], deleted = [] } = fileNotifications;
  snapshot += 1;
  const isRearranged = invalidateAll || created.length + deleted.length > 0;
  if (isRearranged) answers.clear();
  for (const [name, text] of Object.entries(fileSystem?.files ?? {})) layer.set(name, text);
  for (const name of invalidateAll ? [...known.keys()] : [...changed, ...created, ...deleted]) {
    if (known.get(name)?.text !== system.readFile(name)) known.delete(name);
  }
  for (const [handle, old] of projects) {
    if (closeProjects.includes(old.config) || !system.fileExists(old.config)) {
      projects.delete(handle);
      old.service.dispose();
    } else if (isRearranged) {
      // Imports may now lead elsewhere. The new service takes over the parsed files before the old one lets go.
      projects.set(handle, { ...load(old.config), predecessor: old.predecessor ?? old.service });
    }
  }
  for (const config of openProjects) projects.set(++handles, load(config));
  return { snapshot, projects: [...projects].map(([handle, { config }]) => ({ handle, configFileName: config })) };
}

function programOf(query: Query) {
  const project = projects.get(query.project);
  const program = project?.service.getProgram();
  if (!project || !program) throw new Error(`no project ${query.project}`);
  project.predecessor?.dispose();
  delete project.predecessor;
  // A checked program is large, so in a workspace only those used last are kept.
  recent = [project.service, ...recent.filter((service) => service !== project.service)];
  for (const service of recent.splice(MOST_PROGRAMS)) {
    service.cleanupSemanticCache();
    evictions += 1;
  }
  return program;
}

function describe({
  file,
  start,
  code,
  category,
  messageText,
  relatedInformation,
}: TS.DiagnosticRelatedInformation & Pick<TS.Diagnostic, "relatedInformation">): object {
  return {
    fileName: file?.fileName,
    startPosition: file?.getLineAndCharacterOfPosition(start ?? 0),
    code,
    category,
    text: ts.flattenDiagnosticMessageText(messageText, "\n"),
    relatedInformation: relatedInformation?.map(describe),
  };
}

/** The compiler does not yield, so it cannot hear of a cancellation. It looks for a file instead. */
function tokenFor(file: string): TS.CancellationToken {
  let looked = 0;
  const isCancellationRequested = () => {
    if (Date.now() - looked < 5) return false;
    if (existsSync(file)) return true;
    looked = Date.now();
    return false;
  };
  return {
    isCancellationRequested,
    throwIfCancellationRequested() {
      if (isCancellationRequested()) throw new ts.OperationCanceledException();
    },
  };
}

let rehearsal: NodeJS.Timeout | undefined;
let roundsLeft = 12;

/**
 * Taking in an edit runs other code than a first check does, and that is slow until V8 has seen it a few times.
 * So while nobody asks, a file is given a line end and then its own text again.
 */
function rehearseWhenIdle(project: number) {
  clearTimeout(rehearsal);
  rehearsal = setTimeout(() => {
    const { parsed, service } = projects.get(project) ?? {};
    const name = parsed?.fileNames[(roundsLeft * 7919) % parsed.fileNames.length];
    const text = name && known.get(name)?.text;
    if (roundsLeft-- <= 0 || !name || !text) return;
    for (const version of [`${text}\n`, text]) {
      known.set(name, { version: ++snapshot, text: version });
      service?.getProgram();
    }
    rehearseWhenIdle(project);
  }, 250).unref();
}

function diagnostics(
  ask: (
    program: TS.Program,
    file: TS.SourceFile | undefined,
    token: TS.CancellationToken,
    nodes?: TS.Node[],
  ) => readonly TS.Diagnostic[],
) {
  return (query: Query) => {
    const token = tokenFor(query.cancellation);
    token.throwIfCancellationRequested();
    const program = programOf(query);
    const inFile = (file: TS.SourceFile) => {
      const lineOf = (at: number) => file.getLineAndCharacterOfPosition(at).line + 1;
      const isWanted = (node: TS.Node) =>
        query.lines?.some(({ start, end }) => start <= lineOf(node.end) && lineOf(node.end) <= end);
      const nodes = file.statements.filter(isWanted);
      return ask(program, file, token, nodes.length > 0 ? nodes : undefined);
    };
    const files = query.files?.flatMap((name) => program.getSourceFile(name) ?? []);
    const found = files?.flatMap(inFile) ?? ask(program, undefined, token);
    if (roundsLeft > 0) rehearseWhenIdle(query.project);
    return found.map(describe);
  };
}

function atPlace<T>(ask: (place: Place, service: TS.LanguageService, program: TS.Program) => T) {
  return (query: Query & Place) => {
    const program = programOf(query);
    const service = projects.get(query.project)?.service;
    return service && ask(query, service, program);
  };
}

function extents(spans: readonly TS.DocumentSpan[] | undefined) {
  return (spans ?? []).map(({ fileName, textSpan }) => ({
    file: fileName,
    start: textSpan.start,
    end: ts.textSpanEnd(textSpan),
  }));
}

function innermost(node: TS.Node, position: number): TS.Node {
  return (
    node.forEachChild((child) =>
      child.pos <= position && position < child.end ? innermost(child, position) : undefined,
    ) ?? node
  );
}

serve({
  findDeclarations: atPlace(({ file, position }, service) => extents(service.getDefinitionAtPosition(file, position))),
  findReferences: atPlace(({ file, position }, service) => extents(service.getReferencesAtPosition(file, position))),
  describeType: atPlace(({ file, position, flags }, _, program) => {
    const [source, checker] = [program.getSourceFile(file), program.getTypeChecker()];
    return source && checker.typeToString(checker.getTypeAtLocation(innermost(source, position)), undefined, flags);
  }),
  createSnapshot: update,
  updateSnapshot: ({ changes }: { changes: Changes }) => update(changes),
  release: () => null,
  getSourceFileNames: (query: Query) =>
    programOf(query)
      .getSourceFiles()
      .map((file) => file.fileName),
  getConfigFileParsingDiagnostics({ project }: Query) {
    const parsed = projects.get(project)?.parsed;
    return parsed && ts.getConfigFileParsingDiagnostics(parsed).map(describe);
  },
  getSyntacticDiagnostics: diagnostics((program, file) => program.getSyntacticDiagnostics(file)),
  getProgramDiagnostics: diagnostics((program) => program.getOptionsDiagnostics()),
  getSemanticDiagnostics: diagnostics((program, ...rest) => {
    // Since 5.6 it takes a third argument, with which editors check only some statements of a file.
    const check: (...given: typeof rest) => readonly TS.Diagnostic[] = program.getSemanticDiagnostics.bind(program);
    return check(...rest);
  }),
  getGlobalDiagnostics: diagnostics((program) => program.getGlobalDiagnostics()),
  getDeclarationDiagnostics: diagnostics((program, file, token) => program.getDeclarationDiagnostics(file, token)),
});
