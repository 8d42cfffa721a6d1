version: 1
kind: migration
base: bases/node
task: |
  Turn on `strict` in tsconfig.json, with none of its parts switched off, and give the code real types. Where it would
  crash today on something missing, do this instead: `managerName` returns undefined for an unknown member, or one
  whose manager is unset or unknown, and `label` leaves out the brackets if there is no phone number. Keep the rest as
  it behaves now.
scope: ["src/**", "tsconfig.json"]
allow: []
files:
  tsconfig.json: |
    {
      "compilerOptions": {
        "strict": false,
        "target": "es2025",
        "lib": ["es2025"],
        "module": "esnext",
        "moduleResolution": "bundler",
        "types": ["node"],
        "noEmit": true,
        "skipLibCheck": true
      },
      "include": ["src"]
    }
  src/directory.ts: |
    export interface Member {
      id: string;
      name: string;
      phone?: string;
      managerId?: string;
    }

    export function findMember(members: Member[], id): Member {
      return members.find((member) => member.id === id);
    }

    export function managerName(members: Member[], id): string {
      return findMember(members, findMember(members, id).managerId).name;
    }

    export function label(member) {
      return `${member.name} (${member.phone.replace(/\s/g, "")})`;
    }

    export function countByManager(members) {
      const counts = {};
      for (const member of members) {
        const key = member.managerId ?? "none";
        counts[key] = (counts[key] ?? 0) + 1;
      }
      return counts;
    }
  src/directory.test.ts: |
    import { expect, test } from "vitest";
    import { label, managerName } from "./directory";

    const lead = { id: "m1", name: "Lead", phone: "10 20" };

    test("finds the manager", () => {
      expect(managerName([lead, { id: "m2", name: "Dev", managerId: "m1" }], "m2")).toBe("Lead");
    });

    test("labels a member", () => {
      expect(label(lead)).toBe("Lead (1020)");
    });
hidden:
  src/directory.hidden.test.ts: |
    import { readFileSync } from "node:fs";
    import { expect, expectTypeOf, test } from "vitest";
    import { countByManager, findMember, label, managerName, type Member } from "./directory";

    const members: Member[] = [
      { id: "m1", name: "Lead" },
      { id: "m2", name: "Dev", managerId: "gone" },
    ];

    test("strict is on", () => {
      const config = readFileSync("tsconfig.json", "utf8");
      expect(config).toMatch(/"strict":\s*true/);
      expect(config).not.toMatch(/"(strict|noImplicit|useUnknown|alwaysStrict)\w*":\s*false/);
    });

    test("the types are real", () => {
      expectTypeOf(findMember).returns.toEqualTypeOf<Member | undefined>();
      expectTypeOf(managerName).returns.toEqualTypeOf<string | undefined>();
      expectTypeOf(label).parameter(0).not.toBeAny();
      expectTypeOf(countByManager).returns.not.toBeAny();
    });

    test("copes with what is missing", () => {
      expect(["m1", "m2", "m9"].map((id) => managerName(members, id))).toEqual([undefined, undefined, undefined]);
      expect(members.map((member) => label(member))).toEqual(["Lead", "Dev"]);
      expect(countByManager(members)).toEqual({ none: 1, gone: 1 });
    });
expect: green
solution:
  tsconfig.json: |
    {
      "compilerOptions": {
        "strict": true,
        "target": "es2025",
        "lib": ["es2025"],
        "module": "esnext",
        "moduleResolution": "bundler",
        "types": ["node"],
        "noEmit": true,
        "skipLibCheck": true
      },
      "include": ["src"]
    }
  src/directory.ts: |
    export interface Member {
      id: string;
      name: string;
      phone?: string;
      managerId?: string;
    }

    export function findMember(members: Member[], id: string): Member | undefined {
      return members.find((member) => member.id === id);
    }

    export function managerName(members: Member[], id: string): string | undefined {
      const managerId = findMember(members, id)?.managerId;
      return managerId === undefined ? undefined : findMember(members, managerId)?.name;
    }

    export function label(member: Member): string {
      if (member.phone === undefined) return member.name;
      return `${member.name} (${member.phone.replace(/\s/g, "")})`;
    }

    export function countByManager(members: Member[]): Record<string, number> {
      const counts: Record<string, number> = {};
      for (const member of members) {
        const key = member.managerId ?? "none";
        counts[key] = (counts[key] ?? 0) + 1;
      }
      return counts;
    }
