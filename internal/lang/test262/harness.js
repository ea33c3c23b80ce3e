class Test262Error extends Error {
  constructor(message) {
    super("assertion failed: " + (message ?? ""));
  }
  static thrower(message) {
    throw new Test262Error(message);
  }
}

const $shown = (v) => (v && ["object", "function"].includes(typeof v) ? typeof v : String(v).slice(0, 40));

function assert(holds, message) {
  if (holds !== true) throw new Test262Error(message);
}
assert.sameValue = (got, want) => {
  if (!Object.is(got, want)) throw new Test262Error(`got ${$shown(got)}, want ${$shown(want)}`);
};
assert.notSameValue = (got, unwanted) => {
  if (Object.is(got, unwanted)) throw new Test262Error(`got ${$shown(got)}`);
};
assert.throws = (kind, run) => {
  try {
    run();
  } catch (thrown) {
    if (thrown?.constructor === kind) return;
    throw new Test262Error(`threw ${thrown?.name} (${thrown?.message}), want ${kind.name}`);
  }
  throw new Test262Error(`threw nothing, want ${kind.name}`);
};

function compareArray(got, want) {
  if (got.length !== want.length) return false;
  for (let i = 0; i < got.length; i++) {
    if (!Object.is(got[i], want[i])) return false;
  }
  return true;
}
assert.compareArray = (got, want) => {
  if (!compareArray(got, want)) throw new Test262Error("the arrays differ");
};
