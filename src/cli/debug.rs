//! The flags that make up [`Debugging`].

use clap::Args;

use super::FileError;
use crate::request::AnyRequest;
use crate::{Debugging, Printf, Stage, Thread};

#[derive(Args, Default)]
#[command(next_help_heading = "Debugging")]
pub struct DebugFlags {
    /// Put the disassembly, guest offsets and names in the SPIR-V, for RenderDoc
    #[arg(long)]
    debug_names: bool,
    /// Print registers before the instruction at an offset, such as 0x1c:v0,s[4:7],exec
    #[arg(long, value_name = "OFFSET:REGISTERS", value_parser = printf)]
    printf: Vec<Printf>,
    /// The only lane that prints: a thread's place in its workgroup, a vertex's index, or a pixel
    #[arg(long, value_name = "N|X,Y", value_parser = numbers::<2>)]
    lane: Option<Numbers>,
    /// That thread's workgroup [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>)]
    group: Option<Numbers>,
}

#[derive(Clone)]
struct Numbers(Vec<u32>);

fn number(text: &str) -> Result<u32, String> {
    let text = text.trim().to_lowercase();
    let (digits, radix) = text.strip_prefix("0x").map_or((&text[..], 10), |hex| (hex, 16));
    u32::from_str_radix(digits, radix)
        .map_err(|_| format!("`{text}` is not a number, such as 28 or 0x1c"))
}

fn numbers<const MOST: usize>(text: &str) -> Result<Numbers, String> {
    let numbers: Vec<_> = text.split(',').map(number).collect::<Result<_, _>>()?;
    (numbers.len() <= MOST)
        .then_some(Numbers(numbers))
        .ok_or(format!("it takes at most {MOST} numbers"))
}

fn printf(text: &str) -> Result<Printf, String> {
    let (offset, registers) =
        text.split_once([':', '=']).ok_or("it needs an offset and registers, as in 0x1c:v0,s4")?;
    Ok(Printf::new(number(offset)?, registers))
}

/// The numbers that are given, and then zeros.
fn padded<const N: usize>(numbers: &Option<Numbers>) -> [u32; N] {
    std::array::from_fn(|at| numbers.as_ref().and_then(|it| it.0.get(at).copied()).unwrap_or(0))
}

impl DebugFlags {
    pub fn prints(&self) -> bool {
        !self.printf.is_empty()
    }

    pub fn chooses_lane(&self) -> bool {
        self.lane.is_some() || self.group.is_some()
    }

    /// A trace follows the first lane, unless another is chosen.
    pub fn apply(&self, request: &mut AnyRequest, trace: bool) -> Result<(), FileError> {
        let mut debugging = Debugging {
            names: self.debug_names,
            printf: self.printf.clone(),
            trace,
            ..<_>::default()
        };
        if trace || self.chooses_lane() {
            debugging.thread = Some(self.thread(request.stage())?);
        }
        if let AnyRequest::Dxbc(_) = request {
            // Its offsets are shown in words.
            debugging.printf.iter_mut().for_each(|it| it.offset = it.offset.saturating_mul(4));
        }
        request.debug(debugging);
        Ok(())
    }

    fn thread(&self, stage: Stage) -> Result<Thread, String> {
        let (lane, count) = (padded(&self.lane), self.lane.as_ref().map(|it| it.0.len()));
        match (stage, count) {
            (Stage::Compute | Stage::Mesh, None | Some(1)) => {
                Ok(Thread::InGroup(padded(&self.group), lane[0]))
            }
            (Stage::Pixel, None | Some(2)) if self.group.is_none() => Ok(Thread::Pixel(lane)),
            (Stage::Vertex | Stage::Local | Stage::Export, None | Some(1))
                if self.group.is_none() =>
            {
                Ok(Thread::Vertex(lane[0]))
            }
            (Stage::Hull | Stage::Domain | Stage::Geometry, _) => {
                Err(format!("one lane of a {stage} shader cannot be chosen; `--printf` shows all"))
            }
            (Stage::Pixel, _) => Err("a pixel is chosen by `--lane X,Y` alone".into()),
            (Stage::Compute | Stage::Mesh, _) => {
                Err("`--lane` takes one number in a workgroup".into())
            }
            _ => Err("a vertex is chosen by `--lane N` alone".into()),
        }
    }
}
