// Each line is an expression that must give in cantor what it gives in Node.
[1 + 2, "a" + 1, 1 + "2", "3" * "4", 7 % -3, -7 % 3, 2 ** 10, 1 / 0, 0.1 + 0.2, 1e21, 1e-7, 123456789012345680000, -0]
[[] + [], [1, [2, 3]] + "", ({}) + "", null + 1, undefined + 1, true + true, +"", +" 12 ", +"0x1f", +"1e3", +"1_0", +".5", +"5.", +"."]
[1 == "1", null == undefined, null == 0, "" == 0, [1] == 1, NaN == NaN, "a" < "B", "10" < "9", "10" < 9, null >= 0]
[5 & 3, 5 | 3, 5 ^ 3, ~5, 1 << 31, -8 >> 1, -8 >>> 28, 2 ** 32 | 0, 1.9 | 0, "ab" in { ab: undefined }]
[typeof 1, typeof "", typeof null, typeof undefined, typeof [], typeof (() => 1), typeof nothing, typeof Math, typeof Map, void 0]
[0 ?? 1, 0 || 1, "" && 1, null?.a.b.c, ({ a: { b: 1 } }).a?.b, ({}).f?.(), [1]?.[0], (1, 2)]
(() => { let a = null, b = 1, c = 0; a ??= 2; b &&= 3; c ||= 4; b **= 2; return [a, b, c, b++, ++b, c--, c]; })()
(() => { const { a, b: { c = 3 } = {}, ...rest } = { a: 1, d: 4, e: 5 }; const [x, , y = 9, ...z] = [1, 2, undefined, 4, 5]; return [a, c, rest, x, y, z]; })()
(() => { let a = 1, b = 2; [a, b] = [b, a]; const o = {}; ({ p: o.q, r: o["s"] = 5 } = { p: 1 }); return [a, b, o]; })()
(() => { const fs = []; for (let i = 0; i < 3; i++) fs.push(() => i); for (var j = 0; j < 3; j++) fs.push(() => j); return fs.map((f) => f()); })()
(() => { const out = []; outer: for (const a of [1, 2, 3]) { for (const b of [1, 2, 3]) { if (b == 2) continue outer; if (a == 3) break outer; out.push([a, b]); } } return out; })()
[1, 2, 3, 4].map((n) => { let s = ""; switch (n) { case 1: s += "a"; case 2: s += "b"; break; default: s += "d"; case 4: s += "e"; } return s; })
(() => { let n = 0; do n++; while (n < 0); while (true) { if (++n > 4) break; } const keys = []; for (const k in { b: 1, 2: 1, a: 1, 1: 1 }) keys.push(k); return [n, keys]; })()
(() => { const log = []; try { try { null.x; } finally { log.push("f"); } } catch (e) { log.push(e instanceof TypeError, e instanceof Error, e.name); } try { throw { code: 7 }; } catch ({ code }) { log.push(code); } return log; })()
(() => { try { return 1; } finally { return 2; } })()
(() => { return [hoisted(), early]; function hoisted() { return 1; } var early = 2; })()
(function f(n, m = n * 2, ...r) { return n ? f(n - 1) + m : arguments.length + r.length; })(3)
(() => { class A { static n = 1; #p = 2; x = 3; constructor(y) { this.y = y; } get p() { return this.#p; } set p(v) { this.#p = v * 2; } m() { return "A"; } static make() { return new this(9); } } class B extends A { z = this.y + 1; m() { return super.m() + "B"; } } const b = B.make(); b.p = 4; return [b, b.p, b.m(), B.n, b instanceof A, b.constructor.name]; })()
(() => { class E extends Error { constructor(m) { super(m); this.name = "E"; } } const e = new E("no"); return [e.message, `${e}`, String(new RangeError("r")), e instanceof E]; })()
(() => { const o = { n: 1, get twice() { return this.n * 2; }, add(k) { return this.n + k; }, toString() { return "O"; } }; return [o.twice, o.add(2), o.add.call({ n: 5 }, 1), o.add.apply(o, [3]), o.add.bind(o, 4)(), `${o}`, { ...o }.twice]; })()
((s, ...v) => [s, s.raw, v])`a\n${1}b${[2]}`
[String.raw`a\n${1}`, `${[1, [2]]}|${null}|${undefined}|${1.50}`, String.fromCharCode(97, 0xd83d, 0xde00), String.fromCodePoint(0x1f600)]
["héllo😀".length, "héllo😀".slice(1, 3), "héllo😀".indexOf("😀"), [..."a😀"], "😀".codePointAt(0), "😀".charCodeAt(1), "abc".at(-1), "abc"[1], "abc"[5], "abc".charAt(-1)]
["abcabc".lastIndexOf("b"), "abcabc".lastIndexOf("b", 3), "abc".indexOf("", 10), "abcdef".substring(4, 1), "abcdef".substr(-3, 2), "abcdef".slice(-2, -4), "abc".startsWith("b", 1), "abc".endsWith("b", 2)]
["5".padStart(4, "ab"), "5".padEnd(3), " a b ".trim(), " a ".trimStart(), "ab".repeat(2), "a".concat(1, [2]), "Straße".toUpperCase(), "É".normalize("NFD").length, "a".localeCompare("B"), "b".localeCompare("a")]
["a,b,,c".split(","), "abc".split(""), "a b".split(), "a1b22c".split(/\d+/), "a1b".split(/(\d)/), "abc".split(/(?:)/), "a,b,c".split(",", 2), "".split(","), "".split("")]
["aXbX".replace("X", "$&$$"), "aXbX".replaceAll("X", "$`"), "john smith".replace(/(\w+) (\w+)/, "$2, $1 $3"), "a-b".replace(/-(?<c>.)/g, (m, c, i) => c.toUpperCase() + i), "ab".replace(/(?<x>a)/, "[$<x>]"), "ab".replaceAll("", "-")]
["a1b2".match(/\d/g), "a1".match(/x/), "k=v".match(/(?<k>\w)=(x)?(\w)/), "k=v".match(/(?<k>\w)=/).groups, "xk".match(/k/).index, [..."a1b2".matchAll(/[a-z](\d)/g)].map((m) => m[1]), "abc".search(/c/), /^A\u0042$/i.test("ab"), /a.b/s.test("a\nb"), new RegExp("^b", "m").test("a\nb")]
(() => { const r = /\d/g, out = []; let m; while ((m = r.exec("a1b2"))) out.push([m[0], r.lastIndex]); return out; })()
[[3, 20, 100].sort(), [3, 20, 100].sort((a, b) => b - a), ["b", undefined, "a"].sort(), [1, 2].toReversed(), [1, [2, [3, [4]]]].flat(2), [1, 2].flatMap((x) => [x, [x]]), [1, 2].concat(3, [4, [5]]), [1, null, undefined].join("-")]
[[1, 2, 3].reduce((a, b) => a + b), ["a", "b"].reduceRight((a, b, i) => a + b + i, ""), [1, 2].find((x) => x > 5), [1, 2, 1].findLastIndex((x) => x == 1), [NaN].includes(NaN), [NaN].indexOf(NaN), [1, 2, 1].lastIndexOf(1, -2), [].every(Boolean), [0, 1, ""].filter(Boolean), ["1", "2"].map(Number)]
(() => { const a = [1, 2, 3, 4, 5]; const r = [a.splice(1, 2, "x"), a.pop(), a.shift(), a.unshift(0), a.push(7, 8), a.splice(-1)]; a.length = 3; a[4] = 1; return [r, a, a.with(-1, 2), a.toSpliced(0, 1), [...a.entries()][1], [...a.keys()], a.slice(-2)]; })()
[Array(3).fill(0, 1), Array.from({ length: 2 }, (_, i) => i * 2), Array.from("ab"), Array.of(3), Array.isArray([]), Array.from(new Set([1, 1, 2])), new Array(1, 2)]
[Object.entries({ b: 1, 1: 2 }), Object.fromEntries(new Map([["a", 1]])), Object.assign({ a: 1 }, null, { b: 2 }), Object.keys("ab"), Object.hasOwn({ a: 1 }, "b"), Object.prototype.hasOwnProperty.call({ a: 1 }, "a"), Object.is(0, -0), Object.isFrozen(Object.freeze([])), structuredClone({ a: [1] })]
(() => { "use strict"; const o = Object.freeze({ a: 1 }); try { o.a = 2; } catch (e) { return e.name; } })()
(() => { const m = new Map([[1, "a"]]).set("1", "b").set(NaN, "n"), s = new Set("aab"), seen = []; m.delete(1); m.forEach((v, k) => seen.push([k, v])); for (const x of s) if (x == "a") s.add("z"); return [m.size, m.get(NaN), m.has(1), [...m], [...m.keys()], [...s], seen, m instanceof Map, s instanceof Map]; })()
[(0.5).toFixed(0), (2.5).toFixed(0), (1.005).toFixed(2), (-1.45).toFixed(1), (1234.5).toPrecision(2), (0.00001).toPrecision(1), (12.345).toPrecision(4), (12345).toExponential(1), (255).toString(16), (0).toFixed(2)]
[parseInt("12px"), parseInt("0x1F"), parseInt("z", 36), parseInt(""), parseInt("-0"), parseFloat("1.5e2x"), Number("1,2"), Number([]), Number(null), Number.isInteger(5.0), isNaN("x"), Number.isNaN("x"), Number.MAX_SAFE_INTEGER]
[Math.round(-2.5), Math.round(2.5), Math.max(), Math.min(1, "0"), Math.max(1, NaN), Math.trunc(-1.7), Math.sign(-3), Math.log10(1000), Math.log2(8), Math.ceil(0.2), Math.hypot(3, 4), Math.imul(3, 4)]
[JSON.stringify({ b: [undefined, () => 1, NaN], 1: "\u2028\"\n", u: undefined, d: new Date(0) }), JSON.stringify([[], {}, [1]], null, 2), JSON.stringify({ a: 1, b: 2 }, ["b"]), JSON.stringify({ a: 1 }, (k, v) => (k ? v + 1 : v), "\t"), JSON.stringify(undefined), JSON.stringify({ toJSON: () => 5 })]
[JSON.parse('{"a":[1,null,"\\u00e9"]}'), JSON.parse('{"a":1,"b":2}', (k, v) => (k == "a" ? undefined : v)), (() => { try { JSON.parse("{"); } catch (e) { return e.name; } })()]
[btoa("hé"), atob("aGk="), Buffer.from("hé").toString("base64"), Buffer.from("6869", "hex").toString(), encodeURIComponent("a b/é!"), encodeURI("a b/?"), decodeURIComponent("%C3%A9+")]
[new Date("2031-04-05T06:07:08.123Z").getTime(), new Date(Date.UTC(2030, 0, 31)).toISOString(), new Date("2030-06-01").getUTCMonth(), new Date(5) - new Date(2)]
["a\r\nb".replace(/.+/g, (x) => `[${x}]`), /^a$/m.test("a\r\nb"), "a\u2028b".split(/^/m), "abc".replace(/b*/g, "-"), /a$/.test("a\n"), /^(?!kube-)/.test("web"), "a1b".replace(/(?<=\d)b/, "X"), /(a)\1/.test("aa"), /\w\d\s\b/.test("é1 a"), "😀é".replace(/[^a-z]/g, "-"), "😀é".replace(/./gu, "-"), /\u212a/i.test("k"), /(z)((a+)?(b+)?(c))*/.exec("zaacbbbcac"), /[^]/.test("\n"), /[]/.test("a")]
[/a/gi.flags, String(new RegExp("a/b\n")), new RegExp("").source, /a/y.sticky, /(?<x>b)(c)?/d.exec("ab").indices, "aaba".match(/a/gy), RegExp.escape("1.a-b c"), "abc".replace(/(b)/, "$01$10$2$$"), Object.keys("ab".match(/b/))]
[["node10", "node2", "Node02", "node1"].sort((a, b) => a.localeCompare(b, undefined, { numeric: true })), "a".localeCompare("Á", "en", { sensitivity: "base" }), "a".localeCompare("á", "en-US", { sensitivity: "accent" }), ["z", "ø", "ß", "é", "_", "t", "e"].sort((a, b) => a.localeCompare(b)), "ΑΣ İ".toLowerCase(), "ﬁ".toUpperCase()]
[{}, [], "s", 1, null, undefined, /a/, new Date(0), new Map(), () => 1, new Error("e"), Object.create(null), new (class A {})()].map((v) => [Object.prototype.toString.call(v), v?.constructor === Object, v?.constructor?.name, v != null && Object.getPrototypeOf(v) === Object.prototype, v instanceof Object])
(() => { const a = new Set([3, 1, 2]), b = new Set([2, 3]); return [a.union(new Set([4])), a.intersection(b), a.difference(b), b.symmetricDifference(new Set([3, 5]))].map((s) => [...s]).concat(b.isSubsetOf(a), b.isSupersetOf(a), a.isDisjointFrom(b)); })()
(() => { const u = new URL("../x y?a=1&b=%20+c#h", "HTTPS://me:p@Bücher.example:443/a/b/c"); const seen = [u.href, u.origin, u.host, u.port, u.pathname, u.searchParams.get("b")]; u.port = 8443; u.password = "p@ss/"; u.searchParams.set("a", "~*é &"); u.searchParams.append("z", 1); seen.push(`${u}`); u.search = "q=1"; return [seen, [...u.searchParams], { u }, URL.canParse("no"), new URL("postgres://db:5432/app").origin, new URL("s3://bucket/k").hostname]; })()
(() => { const q = new URLSearchParams({ b: 2, a: "x y" }); q.append("b", "%zz"); q.sort(); q.delete("b", "2"); return [String(q), q.size, q.getAll("b"), q.has("c"), Object.fromEntries(new URLSearchParams("?k=%zz&e&k2=%C3")), new URLSearchParams([["a", 1]]).toString()]; })()
new URL("not a url")
[new TextEncoder().encode("é😀").length, [...new TextEncoder().encode("aé")], new TextDecoder().decode(Buffer.from([104, 105])), Buffer.byteLength("é"), Buffer.byteLength("aGk=", "base64"), Buffer.from("abc").toString("hex", 1), Buffer.concat([Buffer.from("a"), Buffer.from("b")]).toString(), Buffer.from("a"), decodeURI("%41%2F%C3%A9")]
(() => { const d = new Date("2030-01-31T10:00:00.5+02:00"); d.setUTCMonth(1); d.setUTCHours(25, 61); const e = new Date(d); e.setUTCDate(e.getUTCDate() - 90); return [d, e, e < d, d.toUTCString(), new Date("nonsense"), Date.UTC(99), new Date("2030-13-01").getTime(), new Date(-1e14)]; })()
[Array(3).map((_, i) => i), [...Array(3).keys()], Array(2).fill(0), [1, , 3].flat(), Object.keys([1, , 3]), 1 in [1, , 3], [3, , undefined, 1].sort(), Array.from({ length: 2 }, (_, i) => i), [1, 2, 3].copyWithin(0, 1)]
(() => { const it = new Map([["a", 1], ["b", 2], ["c", 3]]).keys(); return [it.next(), it.map((k) => k + k).drop(1).toArray(), [...it], Array.isArray(it)]; })()
(() => { const from = { m: new Map([["a", [1]]]), d: new Date(0) }; const to = structuredClone(from); to.m.get("a").push(2); to.d.setTime(5); return [from.m.get("a"), from.d]; })()
(() => { const f = (a, b = 1) => a; class Tier { static A = "a"; static of() {} } function Old() {} Old.prototype.m = () => 1; return [f.name, f.length, Object.values(Tier), new Old().m(), new Old() instanceof Old, { "#k": 1 }["#k"]]; })()
