// A Jest reporter that writes to the file named by FORGE_REPORT. Jest's own JSON report holds the values that an
// assertion compared, and so fails on a BigInt or a cycle.
const { writeFileSync }: typeof import("node:fs") = require("node:fs");

interface Suite {
  testFilePath: string;
  failureMessage?: string | null;
  testExecError?: object;
  testResults: { failureDetails?: unknown; retryReasons?: unknown }[];
}

module.exports = class {
  #report = String(process.env.FORGE_REPORT);

  onRunComplete(_contexts: unknown, { testResults }: { testResults: Suite[] }): void {
    const suites = testResults.map((suite) => ({
      name: suite.testFilePath,
      status: suite.testExecError ? "failed" : "passed",
      message: suite.failureMessage,
      assertionResults: suite.testResults.map((test) => ({ ...test, failureDetails: null, retryReasons: null })),
    }));
    writeFileSync(this.#report, JSON.stringify({ testResults: suites }));
  }
};
