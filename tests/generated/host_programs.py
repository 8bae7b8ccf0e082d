"""Seeded structs in C++, Rust and C#, each of which may use those before it."""

import random
from typing import NamedTuple


class Struct(NamedTuple):
    name: str
    members: list[str]  # with those of its bases and anonymous records
    bit_fields: frozenset[str] = frozenset()


class Program:
    prelude = ""

    def __init__(self, seed, count):
        self.random = random.Random(seed)
        self.structs = []
        self._depths = {}
        self._names = 0
        texts = []
        for number in range(count):
            self._name = f"S{number}"
            self._depths[self._name] = 0
            texts.append(self.struct(self._name))
        self.text = self.prelude + "\n".join(texts) + "\n"

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(choices.split("|"))

    def member_name(self):
        self._names += 1
        return f"m{self._names}"

    def earlier(self, allowed=lambda struct: True):
        """A recent struct that is not nested too deeply, or None."""
        fitting = [s for s in self.structs[-12:] if self._depths[s.name] < 2 and allowed(s)]
        if not fitting:
            return None
        chosen = self.random.choice(fitting)
        self._depths[self._name] = max(self._depths[self._name], self._depths[chosen.name] + 1)
        return chosen


class Cpp(Program):
    prelude = """
#ifdef _MSC_VER
#define ALIGNED(n) __declspec(align(n))
#else
#define ALIGNED(n) __attribute__((aligned(n)))
#endif
#define COUNT 3
namespace lib {
constexpr int kTwo = 1 << 1, kFive = kTwo * 2 + 1;
enum Plain { First = 2, Second, Third };
enum class Small : unsigned char { A, B, Count };
enum Wide : long long { W };
typedef float Triple[3];
using Real = double;
template <class T, int N = 2> struct Vec { T v[N]; };
template <class T> using Pair = Vec<T>;
struct alignas(16) Quad { float x, y, z; };
typedef struct { short a; char b; } Old;
}
using lib::Real;
namespace l = lib;
"""
    SCALARS = (
        "float|float|int|unsigned|char|signed char|unsigned short|short int|bool|double|long long"
        "|unsigned long long int|char16_t|int*|const char*|Real|lib::Plain|l::Small|lib::Wide"
        "|lib::Triple|lib::Quad|::lib::Old|lib::Vec<float, 3>|lib::Vec<short>|lib::Pair<Real>"
        "|lib::Vec<lib::Vec<char, COUNT>, lib::kFive>"
    )
    LENGTHS = "1|2|COUNT|lib::kFive|lib::Third|(int)lib::Small::Count|sizeof(short) + 1|0x3|7 / 2"
    NO_DATA = (
        "void f{n}() {{ struct Local {{ int a; }} b{{1}}; (void)b; }}|static int s{n};"
        "|static constexpr int k{n} = 4;|using T{n} = int;|int g{n}(int a = int{{}}) const;"
        "|enum E{n} {{ e{n} }};|struct N{n} {{ double d; }};|public:"
        '|template <class T> T t{n}(T a) {{ return a; }}|static_assert(sizeof(int) == 4, ";}}");'
    )

    def struct(self, name):
        self._members, self._bits = [], set()
        keyword = self.pick("struct|struct|struct|struct|class|union")
        self._unions = getattr(self, "_unions", set()) | ({name} if keyword == "union" else set())
        bases = []
        while keyword != "union" and len(bases) < 2 and self.chance(0.2):
            base = self.earlier(
                lambda s: s.name not in self._unions and not {*s.members} & {*self._members}
            )
            if base and f"public {base.name}" not in bases:
                bases.append(f"public {base.name}")
                self._members += base.members
                self._bits |= base.bit_fields
        count = 0 if self.chance(0.02) else self.random.randint(1, 6)
        body = " ".join(self.statement(keyword != "union") for _ in range(count))
        aligned = self.pick("alignas(16) |ALIGNED(32) |alignas(64) ") if self.chance(0.1) else ""
        aligned = "ALIGNED(16) " if aligned and count and self.chance(0.5) else aligned
        aligned = aligned.replace("alignas(16)", "alignas(64)")  # It may not be the weaker one.
        packed = " __attribute__((packed))" if self.chance(0.03) else ""
        head = f"{keyword} {aligned}{name}{' : ' if bases else ''}{', '.join(bases)}"
        text = f"{head} {{ public: {body} }}{packed};"
        if self.chance(0.12):
            text = f"#pragma pack(push, {self.pick('1|2|4|8|16')})\n{text}\n#pragma pack(pop)"
        self.structs.append(Struct(name, self._members, frozenset(self._bits)))
        return text

    def statement(self, may_initialise, depth=0):
        if self.chance(0.1) and not depth:
            return self.pick(self.NO_DATA).format(n=self.member_name())
        if self.chance(0.08) and depth < 2:
            inner = (self.statement(False, depth + 1) for _ in range(self.random.randint(1, 3)))
            return f"{self.pick('struct|union')} {{ {' '.join(inner)} }};"
        if self.chance(0.05):
            return " ".join(self.bit_field() for _ in range(self.random.randint(1, 4)))
        self._members.append(name := self.member_name())
        if self.chance(0.04):
            return f"struct {{ char a; {self.pick(self.SCALARS)} b; }} {name};"
        if self.chance(0.05) and may_initialise:
            return f"{self.pick('float|char')} {name}{self.pick(' = 1|{2}')};"
        nested = self.earlier() if self.chance(0.15) and not depth and may_initialise else None
        kind = (
            self.pick("long|wchar_t|long double") if self.chance(0.01) else self.pick(self.SCALARS)
        )
        text = f"{nested.name if nested else kind} {name}"
        while self.chance(0.2) and text.count("[") < 2:
            text += f"[{self.pick(self.LENGTHS)}]"
        if self.chance(0.15):
            self._members.append(second := self.member_name())
            text += f", {self.pick('||*')}{second}"
        aligned = self.pick("alignas(16) |ALIGNED(8) |alignas(lib::Quad) |alignas(2 * 16) ")
        return f"{aligned if self.chance(0.08) and not nested else ''}{text};"

    def bit_field(self):
        kind, bits = self.pick("unsigned 32|unsigned 32|int 32|char 8|short 16").split()
        if self.chance(0.15):
            return f"{kind} : {self.pick('0|3')};"
        self._members.append(name := self.member_name())
        self._bits.add(name)
        return f"{kind} {name} : {self.random.randint(1, int(bits))};"


class Rust(Program):
    prelude = """#![allow(warnings)]
const TWO: usize = 1 << 1;
mod lib {
    pub const FIVE: u32 = super::TWO as u32 * 2 + 1;
    pub type Triple = [f32; 3];
    #[repr(u8)] #[derive(Clone, Copy)] pub enum Small { A, B }
    #[repr(C)] #[derive(Clone, Copy)] pub enum Plain { A, B = 7 }
    #[repr(C)] #[derive(Clone, Copy)] pub struct Vector<T, const N: usize = 2> { pub v: [T; N] }
    #[repr(transparent)] #[derive(Clone, Copy)] pub struct Id(pub u16);
    #[repr(C)] #[derive(Clone, Copy)] pub struct Both(pub u8, pub f64);
}
use lib::{Both as Pair, *};
use std::marker::PhantomData;
"""
    SCALARS = (
        "f32|f32|u32|i32|u8|i8|u16|i16|f64|u64|usize|bool|char|*const u8|&'static f32|()|Triple"
        "|lib::Small|Plain|crate::lib::Id|Pair|Vector<f32, 3>|Vector<u16>|Vector<Pair, { TWO }>"
        "|PhantomData<f64>|core::ffi::c_int"
    )
    LENGTHS = "0|1|3|TWO|FIVE as usize|2_usize + 0x1|std::mem::size_of::<u16>()"

    def struct(self, name):
        self._aligned = getattr(self, "_aligned", set())
        packed = self.chance(0.15)
        repr_ = self.pick("C, packed|C, packed(2)|packed(4), C") if packed else "C"
        if not packed and self.chance(0.15):
            repr_ += self.pick(", align(16)|)] #[repr(align(2)|, align(256)")
            self._aligned.add(name)
        members, fields = [self.member_name() for _ in range(self.random.randint(1, 7))], []
        for member in members:
            # A packed struct may not hold an aligned one.
            nested = self.chance(0.2) and self.earlier(
                lambda s: not packed or s.name not in self._aligned
            )
            self._aligned |= {name} if nested and nested.name in self._aligned else set()
            kind = nested.name if nested else self.pick(self.SCALARS)
            while self.chance(0.2) and kind.count("[") < 2:
                kind = f"[{kind}; {self.pick(self.LENGTHS)}]"
            fields.append(f"{self.pick('|pub |pub(crate) |/** A field. */ ')}{member}: {kind}")
        self.structs.append(Struct(name, members))
        keyword = "union" if self.chance(0.1) else "struct"
        return f"#[repr({repr_})] #[derive(Clone, Copy)] {keyword} {name} {{ {', '.join(fields)} }}"


class CSharp(Program):
    prelude = """using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Lib;
using Real = System.Double;
namespace Lib {
    static class Sizes { public const int Two = 1 << 1, Five = Two * 2 + 1; }
    enum Small : byte { A, B, Count }
    enum Plain { A = 3 }
    struct Pair<T> where T : unmanaged { public byte A; public T B; }
    [InlineArray(3)] struct Triple { float element; }
    record struct Point(short X, double Y);
    struct Automatic { public byte A { get; set; } public int B; public int C => B; }
}
"""
    PRIMITIVES = "float|float|int|uint|byte|sbyte|short|ushort|long|double"
    SCALARS = (
        f"{PRIMITIVES}|Vector2|Vector3|Vector4|Quaternion|Matrix4x4|Matrix3x2|Plane|Half|IntPtr|Real"
        "|Small|Lib.Plain|Pair<float>|Pair<Real>|Triple|Point|Automatic|int*|System.UInt16"
    )

    def struct(self, name):
        explicit = self.chance(0.15)
        arguments = [f"LayoutKind.{'Explicit' if explicit else 'Sequential'}"]
        arguments += [f"Pack = {self.pick('0|1|2|4|8|16')}"] if self.chance(0.25) else []
        arguments += [f"Size = {self.pick('6|16|50|64|256')}"] if self.chance(0.12) else []
        members, fields = [], []
        for _ in range(self.random.randint(1, 6)):
            members.append(member := self.member_name())
            offset = f"[FieldOffset({self.pick('0|1|4|8|12|16|Sizes.Two * 16')})] " * explicit
            nested = self.earlier() if self.chance(0.15) else None
            text = f"{nested.name if nested else self.pick(self.SCALARS)} {member}"
            if self.chance(0.12):
                length = self.pick("1|3|Sizes.Five|(int)Small.Count|sizeof(int)")
                text = f"fixed {self.pick(self.PRIMITIVES)} {member}[{length}]"
            elif self.chance(0.03):
                offset += self.pick("|[MarshalAs(UnmanagedType.U1)] ")
                text = f"bool {member}"
            elif not explicit and self.chance(0.15):
                members.append(second := self.member_name())
                text += f", {second}"
            extra = self.pick("static int s{0};|const int k{0} = 1;|int f{0}() {{ return 1; }}|||")
            fields.append(f"{offset}public {text}; {extra.format(member)}")
        self.structs.append(Struct(name, members))
        attribute = f"[StructLayout({', '.join(arguments)})] "
        attribute = attribute if explicit or arguments[1:] or self.chance(0.5) else ""
        return f"{attribute}unsafe struct {name} {{ {' '.join(fields)} }}"
