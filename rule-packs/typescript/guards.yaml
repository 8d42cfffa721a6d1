version: 1
guards:
  - name: as-any
    pattern: '\bas\s+any\s*(?:[;,)\]}\[]|as\b|$)'
    scope: code
    files: ['*.{ts,tsx,mts,cts,vue,svelte}']
    except: ['*.{test,spec,test-d}.*', test, tests, __tests__, __mocks__]
    action: interrupt
    unless_allowed: suppressions
    guidance: The gate rejects `as any`. Use the real type, narrow the value, or handle the case that the error names.
    matches: 'const price = prices.get(item) as any;'
    spares: 'const price = 0; // Free, as any, unknown item is.'

  - name: suppression
    pattern: '(?://|/\*)[\s*]*(?:@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable|biome-ignore)\b'
    scope: comment
    files: ['*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte}']
    except: ['*.{test,spec,test-d}.*', test, tests, __tests__, __mocks__]
    action: interrupt
    unless_allowed: suppressions
    guidance: The gate rejects comments that switch a check off. Fix what the check reports.
    matches: '// @ts-ignore'
    spares: 'const marker = "// @ts-ignore";'

  - name: skipped-test
    pattern: '^\s*(?:(?:it|test|describe|suite)\.(?:skip|only)|xit|xtest|xdescribe)\s*\(\s*["''`]'
    scope: code
    files: ['*.{test,spec}.*', test, tests, __tests__]
    action: interrupt
    unless_allowed: test-edits
    guidance: The gate rejects skipped and focused tests. Fix the code so that the test passes, or call `blocked`.
    matches: 'it.skip("adds up", () => {'
    spares: 'test.skip(isWindows, "needs links");'
