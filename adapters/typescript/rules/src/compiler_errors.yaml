TS1205: A type is re-exported as if it were a value. Write `export type { … }`.
TS1308: "`await` stands in a function that is not async. Make that function async, and have its callers await it."
TS1484: This name is only a type. Import it with `import type`, or with `type` before the name.
TS2304: Nothing of this name is in scope. Import it or declare it; search for its definition before you write a new one.
TS2305: The module has no such export. Read the module, and use the name that it does export, or export it there.
TS2307: No module is at this path. Check the path and its ending; if it is a package, it must be in package.json. Do not declare it in a .d.ts.
TS2322: The value's type does not fit its place. Read the last line of the message for the part that differs, and change the value, or the declared type if that is what is wrong. Do not cast.
TS2339: The type has no such property. Check the spelling; on a union, narrow first with `in` or a discriminant; if it should exist, add it to the type.
TS2345: The argument's type is not the parameter's. Convert or narrow the value first, or widen the parameter if the function can handle more.
TS2349: This value is not a function. Look at what it really is, often an object that holds the function, or a union that must be narrowed.
TS2353: The object has a property that its type does not. Fix the spelling, remove it, or add it to the type.
TS2355: The function promises a value and never returns one. Return it, or change the return type.
TS2366: Some path through the function returns nothing. Handle the remaining case, or throw there.
TS2367: These two types have no value in common, so the comparison always gives the same answer. One side is misspelt, or was narrowed earlier.
TS2451: This name is declared twice in one scope. Remove the copy, often left by an edit, or rename one.
TS2454: The variable may be read before it has a value. Assign it on every path, or give it one at the start.
TS2531: The value may be null. Check for that, and decide what happens then. Do not add `!`.
TS2532: The value may be undefined, as any `array[i]` may. Store it in a const, and handle the missing case. Do not add `!`.
TS2540: The property is read-only. Make a changed copy instead.
TS2551: The type has no such property, but one with a similar name. Use that one.
TS2552: Nothing of this name is in scope. Use the similar name if you meant it, or else import or declare this one.
TS2554: The call has too many or too few arguments. Read the signature; if you changed it, update every caller.
TS2564: The property has no value after the constructor. Give it one, or make it optional. Do not add `!`.
TS2571: The value is unknown. Narrow it with `typeof`, `instanceof` or a schema before you use it.
TS2739: The object lacks required properties. Supply them; make them optional only if the code copes without.
TS2741: The object lacks a required property. Supply it; make it optional only if the code copes without.
TS2769: No overload takes these arguments. Read the complaint about the overload that you meant, which usually names one argument.
TS2835: A relative import needs its ending here. Write `./a.js`, also for a file `a.ts`.
TS6133: This is never used. Remove it, or use it if that was forgotten.
TS7006: The parameter has no type. Give it the real one, not `any`.
TS7016: The package ships no types. Install its `@types/` package if there is one.
TS7053: This key is not known to be one of the object's. Type the key as `keyof typeof object`, or use a Map or a Record.
TS18046: The value is unknown, as a caught error is. Narrow it, as with `instanceof Error`, before you use it.
TS18047: The value may be null. Check for that, and decide what happens then. Do not add `!`.
TS18048: The value may be undefined. Check for that, or give a default with `??`. Do not add `!`.
