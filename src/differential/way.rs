//! The ways in which a program is compiled and run.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::exec::vulkan::Device;
use crate::exec::{Interpreter, Runner};
use crate::request::AnyRequest;
use crate::{Module, Options, Strategy, Target, ir};

#[derive(Clone, Copy)]
pub enum Host {
    /// The interpreter, as a named target with subgroups of a size.
    Interpreter(&'static str, u32),
    Device(&'static Device),
}

#[derive(Clone, Copy)]
pub struct Way {
    host: Host,
    pub force_waves: bool,
    pub folds: bool,
}

impl Way {
    pub fn new(host: Host) -> Self {
        Self { host, force_waves: false, folds: true }
    }

    pub fn in_waves(self, force_waves: bool) -> Self {
        Self { force_waves, ..self }
    }

    pub fn unfolded(self) -> Self {
        Self { folds: false, ..self }
    }

    /// What a run is counted as.
    pub fn class(&self, strategy: Strategy) -> String {
        match strategy {
            _ if !self.folds => "unfolded".into(),
            Strategy::Lane | Strategy::Emulated => format!("as {strategy:?}"),
            _ => format!("as {strategy:?} on subgroups of {:3}", self.target().subgroup_size),
        }
    }

    pub fn is_on_device(&self) -> bool {
        matches!(self.host, Host::Device(_))
    }

    fn target(&self) -> Target {
        match self.host {
            Host::Interpreter(name, subgroup_size) => {
                Target { subgroup_size, ..Target::named(name).unwrap() }
            }
            Host::Device(device) => device.target().clone(),
        }
    }

    /// Gives the module, or else the refusal, the panic or the words that differ.
    pub fn run(&self, request: &AnyRequest) -> Result<Module, String> {
        let runner = match self.host {
            Host::Interpreter(..) => {
                Runner::Interpreter(Interpreter { max_steps: 250_000_000, ..<_>::default() })
            }
            Host::Device(device) => Runner::Vulkan(device),
        };
        let options = Options { force_waves: self.force_waves, ..Options::new(self.target()) };
        let run = AssertUnwindSafe(|| match request {
            AnyRequest::Amd(it) => runner.run(it, &options).map(|end| (it.check(&end.state), end)),
            AnyRequest::Dxbc(it) => {
                runner.run_dxbc(it, &options).map(|end| (it.check(&end.state), end))
            }
        });
        let result = ir::folding(self.folds, || catch_unwind(run)).map_err(|_| "it panics")?;
        let (verdict, mut outcome) = result.map_err(|error| error.to_string())?;
        verdict.expect("it has `expect`").map_err(|mismatch| mismatch.to_string())?;
        Ok(outcome.modules.remove(0))
    }
}

/// The flags of `wavelift run`.
impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host {
            Host::Interpreter(name, 0) => write!(f, "--target {name}")?,
            Host::Interpreter(name, size) => write!(f, "--target {name} --subgroup-size {size}")?,
            Host::Device(_) => f.write_str("--on vulkan")?,
        }
        f.write_str(if self.force_waves { " --force-waves" } else { "" })?;
        f.write_str(if self.folds { "" } else { " # but only a test can turn folding off" })
    }
}
