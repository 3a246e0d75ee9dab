// Compares the types that two builds export, by structure: a type that no entry point exports may be
// renamed. Assignability alone would not do, since it forbids a new member in a union that is returned.
import { dirname } from 'node:path';
import ts from 'typescript';

const { TypeFlags: Flags } = ts;

/** Which way a value goes: programs give it, programs get it, or only its type is named. */
const [GIVEN, GOT, NAMED] = [-1, 1, 0];

/** Programs only pass on the values of these types that they got, so new members break none. */
const MADE_BY_TROMMEL = new Set([
  'Engine',
  'Catalogue',
  'Explanation',
  'Plan',
  'ReferencePlan',
  'Run',
  'Pace',
]);

/** Stands for the place of an unnamed type, which several places may share. */
const HERE = '\0';

const OPTIONS = {
  strict: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  lib: ['lib.es2023.d.ts'],
  types: ['node'],
};

const parsed = new Map();

/** A program over `roots`, with the files in `texts` in place of those on disk. */
function programOf(roots, texts) {
  const host = ts.createCompilerHost(OPTIONS);
  const { getSourceFile } = host;
  host.getSourceFile = (name, version) => {
    if (name in texts) return ts.createSourceFile(name, texts[name], version);
    if (!parsed.has(name)) parsed.set(name, getSourceFile(name, version));
    return parsed.get(name);
  };
  return ts.createProgram(roots, OPTIONS, host);
}

const membersOf = (type) => (type.isUnion() ? type.types : [type]);
const isObject = (type) =>
  type.isIntersection() ? type.types.every(isObject) : Boolean(type.flags & Flags.Object);
const isOptional = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Optional);

class Comparison {
  /** By way and pair of types. A pair that is still being compared counts as unbroken. */
  #known = new Map();

  constructor(program) {
    this.program = program;
    this.checker = program.getTypeChecker();
  }

  /** What breaks when `now` takes the place of `old`, which was found at `where`. */
  types(old, now, way, where) {
    if (old === now) return [];
    const name = old.aliasSymbol?.name ?? old.symbol?.name;
    if (MADE_BY_TROMMEL.has(name)) way = GOT;
    const key = `${way} ${old.id} ${now.id}`;
    if (!this.#known.has(key)) {
      this.#known.set(key, []);
      const named = /^[A-Z]/.test(name ?? '') && !this.#isForeign(old.aliasSymbol ?? old.symbol);
      this.#known.set(
        key,
        this.#unions(this.#bound(old), this.#bound(now), way, named ? name : HERE),
      );
    }
    return this.#known.get(key).map((line) => line.replace(HERE, () => where));
  }

  /** A generic type stands for the widest type that it can be. */
  #bound(type) {
    const generic = (one) =>
      one.isUnionOrIntersection()
        ? one.types.some(generic)
        : one.flags & Flags.InstantiableNonPrimitive;
    if (!generic(type)) return type;
    return this.checker.getBaseConstraintOfType(type) ?? this.checker.getUnknownType();
  }

  #isForeign(symbol) {
    const file = symbol?.declarations?.[0]?.getSourceFile();
    return file !== undefined && dirname(file.fileName).includes('node_modules');
  }

  #unions(old, now, way, where) {
    const text = (type) => this.checker.typeToString(type);
    if (now.flags & (Flags.Unknown | Flags.Any)) {
      return way === GOT && old.flags !== now.flags ? [`${where} has lost its type`] : [];
    }
    const breaks = membersOf(old).flatMap((member) => {
      if (!isObject(member)) {
        return this.checker.isTypeAssignableTo(member, now)
          ? []
          : [`${where} no longer allows ${text(member)}`];
      }
      const trials = [];
      for (const other of membersOf(now).filter(isObject)) {
        trials.push(
          old.isUnion() || now.isUnion()
            ? this.types(member, other, way, where)
            : this.#objects(member, other, way, where),
        );
        if (trials.at(-1).length === 0) return [];
      }
      if (way === GIVEN && this.checker.isTypeAssignableTo(member, now) && trials.length === 0)
        return [];
      return (
        trials.sort((a, b) => a.length - b.length)[0] ?? [
          `${where} no longer allows ${text(member)}`,
        ]
      );
    });
    for (const member of way === GOT ? membersOf(now) : []) {
      if (
        member.flags & (Flags.Undefined | Flags.Null) &&
        !this.checker.isTypeAssignableTo(member, old)
      ) {
        breaks.push(`${where} may now be ${text(member)}`);
      }
    }
    return [...new Set(breaks)];
  }

  #objects(old, now, way, where) {
    const { checker } = this;
    const lists = checker.isArrayType(old) && checker.isArrayType(now);
    if (
      lists ||
      (old.target && old.target === now.target && this.#isForeign(old.symbol) && old.typeArguments)
    ) {
      const narrower = way === GIVEN ? 'Array' : way === GOT ? 'ReadonlyArray' : undefined;
      if (old.target !== now.target && now.symbol.name === narrower)
        return [`${where} is now ${narrower}`];
      const others = checker.getTypeArguments(now);
      return checker
        .getTypeArguments(old)
        .flatMap((one, i) => this.types(one, others[i], way, where));
    }
    if (
      old.objectFlags & (ts.ObjectFlags.Reference | ts.ObjectFlags.ClassOrInterface) &&
      this.#isForeign(old.symbol)
    ) {
      const fits =
        way === GIVEN ? checker.isTypeAssignableTo(old, now) : checker.isTypeAssignableTo(now, old);
      return fits ? [] : [`${where} is no longer ${checker.typeToString(old)}`];
    }
    return [
      ...this.#properties(old, now, way, where),
      ...checker.getIndexInfosOfType(old).flatMap(({ keyType, type }) => {
        const other = checker.getIndexInfosOfType(now).find((info) => info.keyType === keyType);
        return other ? this.types(type, other.type, way, `${where}[]`) : [`${where}[] is gone`];
      }),
      ...[ts.SignatureKind.Call, ts.SignatureKind.Construct].flatMap((kind) =>
        checker.getSignaturesOfType(old, kind).flatMap((signature) => {
          const trials = checker
            .getSignaturesOfType(now, kind)
            .map((other) => this.#calls(signature, other, way || GOT, where));
          return trials.sort((a, b) => a.length - b.length)[0] ?? [`${where}() is gone`];
        }),
      ),
    ];
  }

  #properties(old, now, way, where) {
    const byName = (type) =>
      new Map(
        this.checker
          .getPropertiesOfType(type)
          .filter(({ name }) => !name.startsWith('#'))
          // The name of a symbol key ends in a number that differs between the two.
          .map((property) => [property.name.replace(/@\d+$/, ''), property]),
      );
    const [before, after] = [byName(old), byName(now)];
    const typeOf = (property) => this.checker.getTypeOfSymbol(property);
    const breaks = [...before].flatMap(([name, property]) =>
      after.has(name)
        ? this.types(typeOf(property), typeOf(after.get(name)), way, `${where}.${name}`)
        : [`${where}.${name} is gone`],
    );
    for (const [name, property] of way === GIVEN ? after : []) {
      const wasRequired = before.has(name) && !isOptional(before.get(name));
      if (!isOptional(property) && !wasRequired) breaks.push(`${where}.${name} is now required`);
    }
    return breaks;
  }

  /** A function that programs get is called by them; one that they give is called by Trommel. */
  #calls(old, now, way, where) {
    const { checker } = this;
    const breaks = old.parameters.flatMap(({ name }, i) =>
      i < now.parameters.length
        ? this.types(
            old.getTypeParameterAtPosition(i),
            now.getTypeParameterAtPosition(i),
            -way,
            `${where}(${name})`,
          )
        : [`${where}(${name}) is gone`],
    );
    if (way === GOT && now.minArgumentCount > old.minArgumentCount)
      breaks.push(`${where}() needs more arguments`);
    const [before, after] = [old, now].map((one) => checker.getReturnTypeOfSignature(one));
    if (way === GOT && before.flags & Flags.Void) return breaks;
    return [...breaks, ...this.types(before, after, way, `${where}()`)];
  }

  /** An export can be a value, a type or both. */
  exported(old, now, name) {
    const { checker } = this;
    const meanings = [
      [ts.SymbolFlags.Value, GOT, (symbol) => checker.getTypeOfSymbol(symbol)],
      [ts.SymbolFlags.Type, NAMED, (symbol) => checker.getDeclaredTypeOfSymbol(symbol)],
    ];
    return meanings.flatMap(([meaning, way, typeOf]) => {
      if (!(old.flags & meaning)) return [];
      return now?.flags & meaning
        ? this.types(typeOf(old), typeOf(now), way, old.name)
        : [`${name} is gone`];
    });
  }

  exportsOf(file) {
    const { checker } = this;
    const source = file && this.program.getSourceFile(file);
    const symbols = source ? checker.getExportsOfModule(checker.getSymbolAtLocation(source)) : [];
    return new Map(
      symbols.map((one) => [
        one.name,
        one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one,
      ]),
    );
  }
}

/**
 * What `current` breaks of `released`. Each is `{ entries, texts }`: the declaration file of each entry
 * point, and the text of those files that are not on disk.
 */
export function typeBreaks(released, current) {
  const roots = [released, current].flatMap(({ entries }) => Object.values(entries));
  const comparison = new Comparison(programOf(roots, { ...released.texts, ...current.texts }));
  return Object.entries(released.entries).flatMap(([entry, file]) => {
    const now = comparison.exportsOf(current.entries[entry]);
    return [...comparison.exportsOf(file)].flatMap(([name, old]) =>
      comparison.exported(old, now.get(name), `${name} of ${entry}`),
    );
  });
}
