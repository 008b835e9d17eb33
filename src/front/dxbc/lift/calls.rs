//! Subroutines and interface calls, which are inlined.

use rustc_hash::FxHashMap;

use super::Lifter;
use super::flow::Frame;
use crate::front::dxbc::code::{Code, Instruction};
use crate::front::dxbc::opcode::Opcode;
use crate::front::dxbc::operand::File;
use crate::ir::{Bool, Value};

/// How deep Direct3D lets calls nest. It also ends a recursion.
const MAX_CALL_DEPTH: u32 = 32;

/// A routine that is being inlined.
#[derive(Clone, Copy)]
pub struct Routine<'a> {
    /// The place of the instruction after the call.
    back: usize,
    depth: u32,
    /// It stands in a branch of its own.
    is_conditional: bool,
    /// The rest of an interface call.
    dispatch: Option<Dispatch<'a>>,
}

/// The function tables that an interface call has yet to try.
#[derive(Clone, Copy)]
struct Dispatch<'a> {
    call: &'a Instruction,
    /// The table that the slot is linked to.
    linked: Value,
    tables: &'a [u32],
}

/// Where the subroutines start. Those of all phases follow the last one, and are looked for at the
/// first call.
#[derive(Default)]
pub struct Labels {
    starts: Option<FxHashMap<(bool, u32), usize>>,
}

impl Labels {
    fn find(&mut self, code: &Code, file: File, number: u32) -> Option<usize> {
        let starts = self.starts.get_or_insert_with(|| {
            let all = code.instructions.iter().enumerate();
            let labels = all.filter(|(_, it)| it.opcode == Opcode::Label).map(|(at, label)| {
                let name = &code.operands(label)[0];
                ((name.file == File::FunctionBody, name.indices[0].offset), at + 1)
            });
            labels.collect()
        });
        starts.get(&(file == File::FunctionBody, number)).copied()
    }
}

impl<'a> Lifter<'a> {
    pub(super) fn begin_outermost_routine(&mut self, start: usize) {
        self.flow.next = start;
        self.open(Frame::Routine(Routine {
            back: start,
            depth: 0,
            is_conditional: false,
            dispatch: None,
        }));
    }

    /// `call`, `callc` or `fcall`.
    pub(super) fn call(&mut self, call: &'a Instruction) {
        let target = &self.operands[self.operands.len() - 1];
        if call.opcode != Opcode::FCall {
            let condition = (call.opcode == Opcode::CallC).then(|| self.condition(call));
            return self.enter(target.file, target.indices[0].offset, condition, None);
        }
        let [first, element, _] = target.indices;
        match self.declared.interface_slots.get(first.offset as usize) {
            Some(&tables) if target.file == File::Interface && !tables.is_empty() => {
                let slot = self.index(element) + first.offset;
                let linked = self.linked_table(slot).value;
                self.dispatch(Dispatch { call, linked, tables });
            }
            _ => self.invalid("its interface is not declared"),
        }
    }

    /// Inlines the body that the first of the tables has for this call.
    fn dispatch(&mut self, Dispatch { call, linked, tables }: Dispatch<'a>) {
        let [table, ref tables @ ..] = *tables else { return };
        self.instruction = Some(call);
        let site = self.code.words(call)[0] as usize;
        let Some(&body) = self.declared.function_tables.get(&table).and_then(|it| it.get(site))
        else {
            return self.invalid(format!("ft{table} has no call site {site}"));
        };
        let condition = self.b.val::<u32>(linked).eq(table);
        self.enter(
            File::FunctionBody,
            body,
            Some(condition),
            Some(Dispatch { call, linked, tables }),
        );
    }

    fn enter(
        &mut self,
        file: File,
        label: u32,
        condition: Option<Bool>,
        dispatch: Option<Dispatch<'a>>,
    ) {
        let caller = self.flow.frames.iter().rev().find_map(|frame| match frame {
            Frame::Routine(routine) => Some(routine.depth),
            _ => None,
        });
        let depth = caller.unwrap_or(0) + 1;
        if depth > MAX_CALL_DEPTH {
            return self.invalid(format!("calls recur, or nest over {MAX_CALL_DEPTH} deep"));
        }
        let Some(start) = self.flow.labels.find(self.code, file, label) else {
            return self.invalid(format!("{}{label} is not defined", file.name()));
        };
        if let Some(condition) = condition {
            self.variables.begin_if(self.b, condition.value);
        }
        let back = std::mem::replace(&mut self.flow.next, start);
        self.open(Frame::Routine(Routine {
            back,
            depth,
            is_conditional: condition.is_some(),
            dispatch,
        }));
    }

    pub(super) fn end_routine(&mut self) {
        match self.end_block() {
            Frame::Routine(routine) => {
                self.flow.next = routine.back;
                self.close_scope();
                if routine.is_conditional {
                    self.variables.begin_else(self.b);
                    self.merge();
                }
                if let Some(rest) = routine.dispatch {
                    self.dispatch(rest);
                }
            }
            Frame::If { opener, .. }
            | Frame::Loop { opener, .. }
            | Frame::Switch { opener, .. } => {
                self.error = Some(opener.invalid("it is never closed"));
            }
            Frame::Guard => unreachable!("the block has ended"),
        }
    }
}
