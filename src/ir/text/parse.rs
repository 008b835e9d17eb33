//! Reads the text form through the builder, which folds as always.
//!
//! It is more lenient than the printer: values have any names, constants may be negative or
//! floats (`1.5`, `1.5f64`), and `setup`, its fields and an empty `else` may be left out.

use std::fmt::Display;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::parse_stage::{declare, is_declaration, port};
use crate::ir::verify::check_signature;
use crate::ir::{Access, AtomicOp, Builder, Class, Function, Memory, Op, Setup, Slot, Type, Value};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct ParseError {
    line: usize,
    reason: String,
}

impl FromStr for Function {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let on = |line| move |reason| ParseError { line, reason };
        let lines = text.lines().map(|line| line.split(';').next().unwrap_or(line).trim());
        let mut lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty()).peekable();
        let (number, line) =
            lines.next_if(|(_, line)| line.starts_with("setup")).unwrap_or((0, "setup"));
        let b = Builder::new(setup(&line["setup".len()..]).map_err(on(number))?, text.len() / 16);
        while let Some((number, line)) = lines.next_if(|(_, line)| is_declaration(line)) {
            declare(&b, line).map_err(on(number))?;
        }
        let mut parser =
            Parser { b, values: FxHashMap::default(), regions: Vec::new(), closer: None };
        let lines = lines.map(|(number, line)| Line::parse(number, line).map_err(on(number)));
        let lines = lines.collect::<Result<Vec<_>, _>>()?;
        let with_params = |_: &Line, next: &Line| next.op == Op::Param;
        for chunk in lines.chunk_by(with_params) {
            parser.statement(&chunk[0], &chunk[1..])?;
        }
        match parser.regions.last() {
            Some((line, _)) => Err(line.error("is never closed")),
            None => Ok(parser.b.finish()),
        }
    }
}

fn setup(fields: &str) -> Result<Setup, String> {
    let mut setup = Setup { group_size: [1; 3], ..Setup::default() };
    for field in fields.split(',') {
        let count = |text| number(text).map(|count| count as u32);
        match *field.split_whitespace().collect::<Vec<_>>() {
            [] => {}
            ["group_size", x, y, z] => setup.group_size = [count(x)?, count(y)?, count(z)?],
            ["lanes", lanes] => setup.lanes = count(lanes)?,
            ["shared_words", words] => setup.shared_words = count(words)?,
            ["private_words", words] => setup.private_words = count(words)?,
            ["keep_f32"] => setup.denormals.keep_f32 = true,
            ["keep_f64"] => setup.denormals.keep_f64 = true,
            ["buffers_overlap"] => setup.buffers_overlap = true,
            _ => return Err(format!("`{}` is not a field of `setup`", field.trim())),
        }
    }
    Ok(setup)
}

/// `name = op.ty[imm] uniform operands @offset`
struct Line<'a> {
    number: usize,
    name: Option<&'a str>,
    op: Op,
    ty: Type,
    imm: u64,
    uniform: bool,
    operands: Vec<&'a str>,
    offset: Option<u32>,
}

impl<'a> Line<'a> {
    fn parse(line: usize, text: &'a str) -> Result<Self, String> {
        let (text, offset) = split_off(text, '@');
        let (name, text) = match split_off(text, '=') {
            (name, Some(text)) => (Some(name), text),
            _ => (None, text),
        };
        let (head, rest) = text.split_at(text.find([' ', '[']).unwrap_or(text.len()));
        let (imm, rest) = match rest.strip_prefix('[') {
            Some(rest) => rest.split_once(']').ok_or("`[` is never closed")?,
            None => ("0", rest),
        };
        let (op, ty) = split_off(head, '.');
        let op = *(Op::ALL.iter().find(|known| known.name() == op))
            .ok_or_else(|| format!("`{op}` is not an opcode"))?;
        let operands = rest.trim().strip_prefix("uniform");
        let is_separator = |c: char| c == ',' || c.is_whitespace();
        let words = operands.unwrap_or(rest).split(is_separator);
        Ok(Self {
            number: line,
            name,
            op,
            ty: ty.map_or(Ok(Type::Void), type_named)?,
            imm: match op {
                _ if op.has_access() => access(imm)?.to_immediate(),
                _ if op.names_input() || op.names_output() => port(imm)?.to_immediate(),
                _ => number(imm)?,
            },
            uniform: operands.is_some(),
            operands: words.filter(|word| !word.is_empty()).collect(),
            offset: offset.map(number).transpose()?.map(|offset| offset as u32),
        })
    }

    fn error(&self, reason: impl Display) -> ParseError {
        ParseError { line: self.number, reason: format!("`{}` {reason}", self.op.name()) }
    }
}

struct Parser<'a> {
    b: Builder,
    values: FxHashMap<&'a str, Value>,
    /// The lines that opened the regions around this place, each with its `param` lines.
    regions: Vec<(&'a Line<'a>, &'a [Line<'a>])>,
    /// The last `endif` or `repeat`, while only its merges or exits have followed it.
    closer: Option<Value>,
}

impl<'a> Parser<'a> {
    fn statement(&mut self, line: &'a Line, params: &'a [Line]) -> Result<(), ParseError> {
        if let Some(param) = params.first().filter(|_| line.op != Op::Loop) {
            return Err(param.error("is out of place"));
        }
        self.set_offset(line);
        let args = self.operands(line, &line.operands)?;
        let ty = self.check(line, &args)?;
        self.closer.take_if(|_| !matches!(line.op, Op::Merge | Op::Exit));
        let closer = self.closer.map(|closer| (self.b.inst(closer).op, closer));
        match (line.op, self.regions.last().map(|(opener, _)| opener.op), closer) {
            (Op::If, ..) => {
                self.b.begin_if(args[0]);
                self.regions.push((line, params));
            }
            (Op::Else, Some(Op::If), _) => {
                self.b.begin_else();
                self.regions.pop();
                self.regions.push((line, params));
            }
            (Op::EndIf, Some(opener @ (Op::If | Op::Else)), _) => {
                if opener == Op::If {
                    self.b.begin_else();
                }
                self.regions.pop();
                self.closer = Some(self.b.end_if());
            }
            (Op::Loop, ..) => self.begin_loop(line, args[0], params)?,
            (Op::Repeat, Some(Op::Loop), _) => self.end_loop(args[0])?,
            (Op::Merge, _, Some((Op::EndIf, end))) => {
                self.define(line, self.b.merge(end, args[0], args[1]))?;
            }
            (Op::Exit, _, Some((Op::Repeat, repeat))) => {
                self.define(line, self.b.exit(repeat, args[0]))?;
            }
            (op, ..) if matches!(op.class(), Class::Control | Class::Constant) => {
                return Err(line.error("is out of place"));
            }
            (op, ..) => self.define(line, self.b.emit(op, ty, &args, line.imm))?,
        }
        Ok(())
    }

    fn begin_loop(
        &mut self,
        line: &'a Line,
        exec: Value,
        params: &'a [Line],
    ) -> Result<(), ParseError> {
        let first = |param: &Line| match *param.operands {
            [first, _] if param.name.is_some() => Ok(self.operands(param, &[first])?[0]),
            _ => Err(param.error("needs a name and two operands")),
        };
        let firsts = params.iter().map(first).collect::<Result<Vec<_>, _>>()?;
        self.b.begin_loop(exec);
        self.regions.push((line, params));
        params.iter().zip(firsts).try_for_each(|(param, first)| {
            self.set_offset(param);
            self.define(param, self.b.param(first, param.uniform, param.imm))
        })
    }

    fn end_loop(&mut self, again: Value) -> Result<(), ParseError> {
        for line in self.regions.pop().map_or(&[][..], |(_, params)| params) {
            let args = self.operands(line, &[line.name.unwrap_or_default(), line.operands[1]])?;
            self.check(line, &args)?;
            self.b.set_next(args[0], args[1]);
        }
        self.closer = Some(self.b.end_loop(again));
        Ok(())
    }

    fn set_offset(&self, line: &Line) {
        if let Some(offset) = line.offset {
            self.b.set_offset(offset);
        }
    }

    fn define(&mut self, line: &'a Line, value: Value) -> Result<(), ParseError> {
        match line.name {
            Some(name) if !name.starts_with('%') => Err(line.error("needs `%` before its name")),
            Some(name) if self.values.insert(name, value).is_some() => {
                Err(line.error(format_args!("defines {name} again")))
            }
            _ => Ok(()),
        }
    }

    fn operands(&self, line: &Line, words: &[&str]) -> Result<Vec<Value>, ParseError> {
        let operand = |&word: &&str| {
            let Some(&value) = self.values.get(word) else { return self.constant(word) };
            let is_open = self.b.inst(self.b.inst(value).region).imm == 0;
            if is_open || matches!(line.op, Op::Merge | Op::Exit) {
                Ok(value)
            } else {
                Err(format!("{word} is outside its region"))
            }
        };
        let values: Result<_, _> = words.iter().map(operand).collect();
        values.map_err(|reason| ParseError { line: line.number, reason })
    }

    fn constant(&self, word: &str) -> Result<Value, String> {
        let not_a_float = |_| format!("`{word}` is not a number");
        let (ty, bits) = match word {
            "true" | "false" => (Type::Bool, u64::from(word == "true")),
            _ if word.starts_with('%') => return Err(format!("{word} is not defined")),
            _ if let Some(ty) = word.strip_prefix("undef.") => {
                return Ok(self.b.undef(type_named(ty)?));
            }
            _ if word.contains('.') => match word.strip_suffix("f64") {
                Some(double) => (Type::B64, f64::from_str(double).map_err(not_a_float)?.to_bits()),
                None => (Type::B32, f32::from_str(word).map_err(not_a_float)?.to_bits().into()),
            },
            _ if let Some(wide) = word.strip_suffix("u64") => (Type::B64, number(wide)?),
            _ => match number(word)? {
                bits if u32::try_from(bits).is_ok() || i32::try_from(bits as i64).is_ok() => {
                    (Type::B32, bits & Type::B32.mask())
                }
                _ => return Err(format!("`{word}` needs the suffix `u64`")),
            },
        };
        Ok(self.b.constant(ty, bits))
    }

    /// Gives the result's type. The builder relies on types, so they are checked before it folds.
    fn check(&self, line: &Line, args: &[Value]) -> Result<Type, ParseError> {
        let (slots, result) = (line.op.operands(), line.op.result());
        let markers = slots.iter().filter(|&&slot| slot == Slot::Void).map(|_| Type::Void);
        let types: Vec<_> = args.iter().map(|&arg| self.b.inst(arg).ty).chain(markers).collect();
        let alike = slots.iter().zip(&types).find(|&(&slot, _)| slot == result);
        let ty = match result {
            Slot::Bool => Type::Bool,
            Slot::B32 => Type::B32,
            Slot::B64 => Type::B64,
            Slot::Tuple => Type::Tuple,
            Slot::N | Slot::T => alike.map_or(Type::Void, |(_, &ty)| ty),
            Slot::Void | Slot::Free | Slot::Rest => line.ty,
        };
        check_signature(line.op, ty, &types, line.imm).map_err(|reason| line.error(reason))?;
        Ok(ty)
    }
}

fn split_off(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(head, tail)| (head.trim(), Some(tail.trim())))
}

fn number(text: &str) -> Result<u64, String> {
    let parsed = match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None if text.starts_with('-') => text.parse().map(i64::cast_unsigned),
        None => text.parse(),
    };
    parsed.map_err(|_| format!("`{text}` is not a number"))
}

fn named<T: Display>(name: &str, all: impl IntoIterator<Item = T>) -> Option<T> {
    all.into_iter().find(|item| item.to_string() == name)
}

fn type_named(name: &str) -> Result<Type, String> {
    use Type::{B32, B64, Bool, Tuple, Vec2, Vec3, Vec4};
    named(name, [Bool, B32, B64, Vec2, Vec3, Vec4, Tuple])
        .ok_or_else(|| format!("`{name}` is not a type"))
}

fn access(text: &str) -> Result<Access, String> {
    let mut words = text.split_whitespace();
    let name = words.next().unwrap_or_default();
    let slot = name.trim_start_matches(char::is_alphabetic).parse::<u16>().unwrap_or(0);
    let memories = (0..16).map(|kind| Access::from_immediate(kind | u64::from(slot) << 16).memory);
    let memory: Memory =
        named(name, memories).ok_or_else(|| format!("`{name}` is not a memory"))?;
    words.try_fold(Access::new(memory), |access, word| match named(word, AtomicOp::ALL) {
        Some(atomic) => Ok(Access { atomic, ..access }),
        None if word == "coherent" => Ok(Access { coherent: true, ..access }),
        None => Err(format!("`{word}` is neither `coherent` nor an atomic")),
    })
}
