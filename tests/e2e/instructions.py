"""A kernel that runs each PTX instruction on awkward and random operands.

An instruction reads ha, hb, hc (16 bits), ra, rb, rc (32), da, db, dc (64), the small numbers sa
and sb, and the predicate pa. It writes any of h, r, d, p and q. `at` points to a word of its own.
"""

import itertools
import random
import re
import struct

THREADS = 192
LETTER = {8: "h", 16: "h", 32: "r", 64: "d"}
ROUNDINGS = ["rn", "rz", "rm", "rp"]


def letter(kind):
    return "r" if kind.endswith("x2") else LETTER[int(kind.lstrip("bsuf"))]


def forms(opcodes, kinds, operands):
    """In `operands`, T stands for the type's register."""
    for opcode, kind in itertools.product(opcodes.split(), kinds.split()):
        yield f"{opcode}.{kind} " + operands.replace("T", letter(kind))


def rounded(opcodes):
    return " ".join(f"{opcode}.{mode}" for opcode in opcodes.split() for mode in ROUNDINGS)


def conversions(modes, targets, sources):
    for mode, to, source in itertools.product(modes.split(), targets.split(), sources.split()):
        yield f"cvt{mode.strip('-')}.{to}.{source} {letter(to)}, {letter(source)}a"


def atomics(operations, kinds):
    for operation, kind in itertools.product(operations.split(), kinds.split()):
        t = letter(kind)
        cell = f"b{ {'h': 16, 'r': 32, 'd': 64}[t] }"
        operands = f"{t}b, {t}c" if operation == "cas" else f"{t}b"
        yield (
            f"st.{cell} [at], {t}a; atom.{operation}.{kind} {t}, [at], {operands}; "
            f"ld.{cell} {t}, [at]"
        )


INTEGERS = "s16 u16 s32 u32 s64 u64"
WORDS = "s32 u32 s64 u64"
UNSIGNED_ORDER = "setp.eq setp.ne setp.lt setp.le setp.gt setp.ge"
REAL_ORDER = UNSIGNED_ORDER + " setp.equ setp.neu setp.ltu setp.geu setp.num setp.nan"

EXACT = [
    *forms("add sub mul.lo mul.hi min max", INTEGERS, "T, Ta, Tb"),
    *forms("div rem", INTEGERS, "T, Ta, Tn"),
    *forms("mad.lo mad.hi sad", WORDS, "T, Ta, Tb, Tc"),
    *forms("mul.wide", "s32 u32", "d, ra, rb"),
    *forms("mul.wide", "s16 u16", "r, ha, hb"),
    *forms("mad.wide", "s32 u32", "d, ra, rb, dc"),
    *forms("add.sat sub.sat", "s32", "r, ra, rb"),
    *forms("mul24.lo mul24.hi", "s32 u32", "r, ra, rb"),
    *forms("mad24.lo mad24.hi", "s32 u32", "r, ra, rb, rc"),
    *forms("abs neg", "s16 s32 s64", "T, Ta"),
    *forms("dp4a.s32 dp4a.u32 dp2a.lo.s32 dp2a.hi.u32", "s32 u32", "r, ra, rb, rc"),
    "add.cc.u32 r, ra, rb; addc.cc.u32 r, r, rc; addc.u32 r, r, 0",
    "sub.cc.u32 r, ra, rb; subc.cc.u32 r, r, rc; subc.u32 r, r, 0",
    "add.cc.u64 d, da, db; addc.u64 d, d, dc",
    "mad.lo.cc.u32 r, ra, rb, rc; madc.hi.cc.u32 r, ra, rb, r; addc.u32 r, r, 0",
    *forms("and or xor", "b16 b32 b64", "T, Ta, Tb"),
    *forms("not cnot", "b16 b32 b64", "T, Ta"),
    "lop3.b32 r, ra, rb, rc, 0x96",
    "lop3.b32 r, ra, rb, rc, 0x1a",
    *forms("shl", "b16 b32 b64", "T, Ta, sa"),
    *forms("shr", INTEGERS, "T, Ta, sa"),
    *forms("shf.l.wrap shf.l.clamp shf.r.wrap shf.r.clamp", "b32", "r, ra, rb, sa"),
    *forms("popc clz", "b32 b64", "r, Ta"),
    *forms("bfind bfind.shiftamt", WORDS, "r, Ta"),
    "and.b32 r, sa, 31; sub.s32 sc, sb, 9; fns.b32 r, ra, r, sc",
    *forms("brev", "b32 b64", "T, Ta"),
    *forms("bfe", WORDS, "T, Ta, sa, sb"),
    *forms("bfi", "b32 b64", "T, Ta, Tb, sa, sb"),
    *forms("szext.clamp szext.wrap", "s32 u32", "r, ra, sa"),
    *forms("bmsk.clamp bmsk.wrap", "b32", "r, sa, sb"),
    "prmt.b32 r, ra, rb, rc",
    *(f"prmt.b32.{mode} r, ra, rb, rc" for mode in ["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]),
    *forms("selp", "b16 b32 b64", "T, Ta, Tb, pa"),
    *forms("slct.b32", "s32 f32", "r, ra, rb, rc"),
    "mov.b64 d, {ra, rb}",
    "mov.b64 d, {ha, hb, hc, ha}",
    "mov.b64 {_, r}, da",
    "mov.b32 {h, _}, ra",
    *forms(UNSIGNED_ORDER, "s16 s32 u32 s64 u64", "p, Ta, Tb"),
    *forms(REAL_ORDER, "f32 f64", "p, Ta, Tb"),
    *forms("setp.lt.and setp.ge.or setp.eq.xor", "s32 f32", "p|q, ra, rb, !pa"),
    *forms("set.lt.u32 set.eq.s32", "s32 f32 f64", "r, Ta, Tb"),
    *forms("testp.finite testp.infinite testp.notanumber testp.subnormal", "f32 f64", "p, Ta"),
    *forms("testp.normal testp.number", "f32", "p, Ta"),
    *forms(rounded("add sub mul div"), "f32 f64", "T, Ta, Tb"),
    *forms(rounded("fma"), "f32 f64", "T, Ta, Tb, Tc"),
    *forms(rounded("sqrt rcp"), "f32 f64", "T, Ta"),
    *forms("add.ftz mul.ftz add.sat min.ftz", "f32", "r, ra, rb"),
    *forms("min max copysign", "f32 f64", "T, Ta, Tb"),
    *forms("abs neg", "f32 f64 f16 f16x2", "T, Ta"),
    *forms("add sub mul add.sat mul.ftz", "f16 f16x2", "T, Ta, Tb"),
    *forms("fma.rn", "f16 f16x2", "T, Ta, Tb, Tc"),
    *forms("setp.lt setp.neu", "f16", "p, ha, hb"),
    "setp.gt.f16x2 p|q, ra, rb",
    *forms("set.lt.f16x2 set.geu.u32", "f16x2", "r, ra, rb"),
    *conversions("-", "s8 u16 s32 u64", "s8 u8 s16 u32 s64"),
    *conversions(".sat", "s8 u8 s16 u16", "s32 u32 s64"),
    *conversions(".sat", "s32 u32", "s64 u64"),
    *conversions(".rn .rz .rm .rp", "f16 f32 f64", WORDS),
    *conversions(".rni .rzi .rmi .rpi", WORDS, "f32 f64"),
    *conversions(".rzi", "s8 u8 s16 u16", "f16 f32 f64"),
    *conversions(".rni .rzi", "s32 u64", "f16"),
    *conversions(".rni .rzi .rmi .rpi .sat .ftz", "f32", "f32"),
    *conversions(".rni .rzi .rmi .rpi", "f64", "f64"),
    *conversions(".rn .rz .rm .rp", "f16 f32", "f64"),
    *conversions(".rn .rz .rm .rp", "f16", "f32"),
    *conversions("-", "f32 f64", "f16"),
    *conversions("- .ftz", "f64", "f32"),
    "cvt.pack.sat.s16.s32 r, ra, rb",
    "cvt.pack.sat.u8.s32.b32 r, ra, rb, rc",
    *atomics("add", "u32 u64 f32 f64"),
    *atomics("add.noftz", "f16 f16x2"),
    *atomics("min max", WORDS),
    *atomics("inc dec", "u32"),
    *atomics("and or xor exch cas", "b32 b64"),
    *(
        f"shfl.sync.{mode}.b32 r|p, ra, sa, {control}, -1"
        for mode in ["up", "down", "bfly", "idx"]
        for control in ("0", "0x1f", "0x1800", "0x181f")
    ),
    *(f"vote.sync.{mode}.pred p, !pa, -1" for mode in ("all", "any", "uni")),
    "vote.sync.ballot.b32 r, pa, -1",
    *forms("match.any.sync", "b32 b64", "r, Ta, -1"),
    "match.all.sync.b32 r|p, ra, -1",
    "and.b32 r, ra, 0; match.all.sync.b32 r|p, r, -1",
]

# These need a newer architecture than the one that files are first compiled for.
NEWER = [
    *forms("min.NaN max.NaN", "f32", "r, ra, rb"),
    *forms("min max", "f16 f16x2 bf16 bf16x2", "T, Ta, Tb"),
    *forms("fma.rn fma.rn.relu", "bf16 bf16x2 f16", "T, Ta, Tb, Tc"),
    *forms("abs neg", "bf16 bf16x2", "T, Ta"),
    *conversions(".rn .rz .rn.relu", "bf16", "f32"),
    *forms("cvt.rn.f16x2 cvt.rz.bf16x2", "f32", "r, ra, rb"),
    *forms("redux.sync.add redux.sync.min redux.sync.max", "s32 u32", "r, ra, -1"),
    *forms("redux.sync.and redux.sync.or redux.sync.xor", "b32", "r, ra, -1"),
]

# The hardware's results are near the simulator's, which are correctly rounded.
APPROXIMATE = [
    *forms("rcp.approx sqrt.approx rsqrt.approx ex2.approx lg2.approx tanh.approx", "f32", "r, ra"),
    *forms("rcp.approx.ftz ex2.approx.ftz", "f32", "r, ra"),
    *forms("div.full div.approx", "f32", "r, ra, rb"),
    *forms("rcp.approx.ftz rsqrt.approx rsqrt.approx.ftz", "f64", "d, da"),
]

GROUPS = {"exact": EXACT + APPROXIMATE, "newer": NEWER}

PROLOGUE = """{ .reg .b16 h, ha, hb, hc, hn; .reg .b32 r, ra, rb, rc, rn, sa, sb, sc;
.reg .b64 d, da, db, dc, dn, at; .reg .pred p, q, pa;
ld.b16 ha, [%0]; ld.b16 hb, [%0+8]; ld.b16 hc, [%0+16];
ld.b32 ra, [%0+24]; ld.b32 rb, [%0+32]; ld.b32 rc, [%0+40];
ld.b64 da, [%0+48]; ld.b64 db, [%0+56]; ld.b64 dc, [%0+64]; mov.b64 at, %1;
rem.u32 sa, rb, 71; rem.u32 sb, rc, 37; setp.gt.s32 pa, rc, 0;
or.b16 hn, hb, 2; or.b32 rn, rb, 2; or.b64 dn, db, 2;"""
# How each register that an instruction writes goes into its result.
RESULTS = {
    "h": "cvt.u64.u16 d, h;",
    "r": "cvt.u64.u32 d, r;",
    "p": "@p xor.b64 d, d, 0x100000000;",
    "q": "@q xor.b64 d, d, 0x200000000;",
}
SOURCE = """typedef unsigned long long U64;
__global__ void run_all(const U64 *in, U64 *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    asm volatile(%s "}" :: "l"(in + 9 * i), "l"(out + i), "l"(8LL * n) : "memory");
}
"""


def source(instructions):
    """Row k of `out` gets the results of instruction k."""
    lines = PROLOGUE.splitlines()
    for text in instructions:
        written = re.findall(r"\b[hrpq]\b(?!\.)", text)
        collect = " ".join(code for name, code in RESULTS.items() if name in written)
        lines.append(f"mov.b64 d, 0; {text}; {collect} st.b64 [at], d; add.s64 at, at, %2;")
    return SOURCE % "\n".join(f'"{line}\\n"' for line in lines)


def operand(draw, bits):
    code, fraction = {16: ("e", 10), 32: ("f", 23), 64: ("d", 52)}[bits]
    top, infinity = 1 << (bits - 1), (1 << (bits - 1)) - (1 << fraction)
    edges = [0, 1, 2, top - 1, top, 2 * top - 1, infinity, infinity - 1, 1 << fraction]
    edges += [top + infinity, (1 << fraction) - 1]
    choice = draw.randrange(5)
    if choice == 0:
        return edges[draw.randrange(len(edges))]
    if choice == 1:
        return draw.getrandbits(bits)
    if choice == 2:
        return (draw.randrange(600) - 300) % (2 * top)
    number = (draw.randrange(40) - 20) / 4 if choice == 3 else draw.random() * 600 - 300
    return int.from_bytes(struct.pack("<" + code, number), "little")


def operands(threads=THREADS):
    """Nine for each thread."""
    draw = random.Random(1)
    return [operand(draw, bits) for _ in range(threads) for bits in [16] * 3 + [32] * 3 + [64] * 3]
