// Keeps TypeScript 5 or 6 warm, behind the part of TypeScript 7's API protocol that forge uses.
// Usage: node types-worker.mjs FOLDER_OF_THE_TYPESCRIPT_PACKAGE
import { createRequire } from "node:module";
import { serve } from "./rpc.mjs";

/** @import TS from "typescript" */
/** @typedef {{ config: string, parsed: TS.ParsedCommandLine, service: TS.LanguageService }} Project */
/** @typedef {{ project: number, files?: string[] }} Query */
/**
 * @typedef {object} Changes
 * @property {string[]} [openProjects]
 * @property {{ changed: string[], created: string[], deleted: string[] }} fileNotifications
 * @property {{ files: Record<string, string> }} [fileSystem]
 */

/** @type {typeof TS} */
const ts = createRequire(import.meta.url)(String(process.argv[2]));
// As in tsc, comments are parsed only where they bear on types.
const jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;
const registry = ts.createDocumentRegistry(ts.sys.useCaseSensitiveFileNames, process.cwd(), jsDocParsingMode);
/** @type {Project[]} */
const projects = [];
/** @type {Map<string, string>} Files that exist only here. */
const layer = new Map();
/** @type {Map<string, number>} The snapshot in which each file last changed. */
const versions = new Map();
let snapshot = 0;

/** @type {TS.ParseConfigFileHost & TS.System} */
const system = {
  ...ts.sys,
  readFile: (name) => layer.get(name) ?? ts.sys.readFile(name),
  fileExists: (name) => layer.has(name) || ts.sys.fileExists(name),
  onUnRecoverableConfigFileDiagnostic(diagnostic) {
    throw new Error(ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n"));
  },
};

/**
 * @param {string} config
 * @returns {Project}
 */
function load(config) {
  const parsed = ts.getParsedCommandLineOfConfigFile(config, undefined, system);
  if (!parsed) throw new Error(`cannot read ${config}`);
  const host = {
    ...system,
    jsDocParsingMode,
    useCaseSensitiveFileNames: () => system.useCaseSensitiveFileNames,
    // Referenced projects are read from their sources, so nothing has to be built first.
    useSourceOfProjectReferenceRedirect: () => true,
    getProjectReferences: () => parsed.projectReferences,
    getProjectVersion: () => String(snapshot),
    getCompilationSettings: () => parsed.options,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => parsed.fileNames,
    getScriptVersion: (/** @type {string} */ name) => String(versions.get(name) ?? 0),
    getScriptSnapshot(/** @type {string} */ name) {
      const text = system.readFile(name);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
  };
  return { config, parsed, service: ts.createLanguageService(host, registry) };
}

/** @param {Changes} changes */
function update({ openProjects = [], fileNotifications: { changed, created, deleted }, fileSystem }) {
  snapshot += 1;
  for (const [name, text] of Object.entries(fileSystem?.files ?? {})) layer.set(name, text);
  for (const name of [...changed, ...created, ...deleted]) versions.set(name, snapshot);
  if (created.length + deleted.length > 0) {
    // Imports may now lead elsewhere. The new service takes over the parsed files before the old one lets go.
    projects.forEach((old, handle) => {
      (projects[handle] = load(old.config)).service.getProgram();
      old.service.dispose();
    });
  }
  projects.push(...openProjects.map(load));
  return {
    snapshot,
    projects: projects.map(({ config, parsed: { fileNames, options, projectReferences } }, handle) => ({
      handle,
      configFileName: config,
      parsedCommandLine: { fileNames, options, projectReferences },
    })),
  };
}

/** @param {Query} query */
function programOf({ project }) {
  const program = projects[project]?.service.getProgram();
  if (!program) throw new Error(`no project ${project}`);
  return program;
}

/**
 * @param {TS.DiagnosticRelatedInformation & Pick<TS.Diagnostic, "relatedInformation">} diagnostic
 * @returns {object}
 */
function describe({ file, start, code, category, messageText, relatedInformation }) {
  return {
    fileName: file?.fileName,
    startPosition: file?.getLineAndCharacterOfPosition(start ?? 0),
    code,
    category,
    text: ts.flattenDiagnosticMessageText(messageText, "\n"),
    relatedInformation: relatedInformation?.map(describe),
  };
}

/** @param {(program: TS.Program, file?: TS.SourceFile) => readonly TS.Diagnostic[]} ask */
function diagnostics(ask) {
  return (/** @type {Query} */ query) => {
    const program = programOf(query);
    const files = query.files?.flatMap((name) => program.getSourceFile(name) ?? []);
    return (files?.flatMap((file) => ask(program, file)) ?? ask(program)).map(describe);
  };
}

serve({
  createSnapshot: update,
  updateSnapshot: (/** @type {{ changes: Changes }} */ { changes }) => update(changes),
  release: () => null,
  getSourceFileNames: (/** @type {Query} */ query) => programOf(query).getSourceFiles().map((file) => file.fileName),
  getConfigFileParsingDiagnostics(/** @type {Query} */ { project }) {
    const parsed = projects[project]?.parsed;
    return parsed && ts.getConfigFileParsingDiagnostics(parsed).map(describe);
  },
  getSyntacticDiagnostics: diagnostics((program, file) => program.getSyntacticDiagnostics(file)),
  getProgramDiagnostics: diagnostics((program) => program.getOptionsDiagnostics()),
  getSemanticDiagnostics: diagnostics((program, file) => program.getSemanticDiagnostics(file)),
  getGlobalDiagnostics: diagnostics((program) => program.getGlobalDiagnostics()),
  getDeclarationDiagnostics: diagnostics((program, file) => program.getDeclarationDiagnostics(file)),
});
