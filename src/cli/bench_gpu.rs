//! `wavelift bench-gpu`, which times modules on a device against the shaders that their guest
//! code was compiled from. `scripts/bench-gpu.sh` makes its cases, and reads what it prints.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Failure, FileError, Tally, output};
use crate::exec::Runner;
use crate::exec::native::{Native, Resource};
use crate::exec::vulkan::{Device, Settings, Validation};
use crate::ir::{Builder, Setup};
use crate::module::Interface;
use crate::request::{AnyRequest, Growth, Output, Request};
use crate::{Accuracy, Modes, Options, back};

#[derive(Args)]
pub struct BenchGpu {
    /// Cases, each with its original beside it as a `.spv` file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How many timed runs each module gets
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,
    /// Have the validation layers judge the runs, which spoils the times
    #[arg(long)]
    validation: bool,
}

/// A shader, and the guest programs that were compiled from it.
#[derive(Deserialize)]
struct Case {
    push_constants: Vec<u32>,
    /// The original runs on the data of the first.
    variants: Vec<Variant>,
}

#[derive(Deserialize)]
struct Variant {
    name: String,
    request: Value,
    resources: Vec<Resource>,
    /// With the address of a descriptor.
    growth: Vec<(u64, Growth)>,
}

impl BenchGpu {
    /// Prints a line of JSON for each module.
    pub fn execute(&self) -> Result<(), Failure> {
        let validation = if self.validation { Validation::Required } else { Validation::Off };
        let settings = Settings { validation, timed_runs: self.runs, ..Settings::default() };
        let device = open(&settings).map_err(|error| Failure::Refused(error.to_string()))?;
        let mut tally = Tally::default();
        for path in &self.files {
            for mut row in tally.count(path, measure(path, &device)).unwrap_or_default() {
                row["shader"] = path.file_stem().unwrap_or_default().to_string_lossy().into();
                output::print(format!("{row}\n"))?;
            }
        }
        tally.finish()
    }
}

/// A driver starts its compiler with the first pipeline, so that is not one of those timed.
fn open(settings: &Settings) -> Result<Device, FileError> {
    let device = Device::open(settings)?;
    let options = Options::new(device.target().clone());
    for modes in [Modes::Compute, Modes::Pixel(<_>::default())] {
        let empty = Builder::new(Setup { modes, group_size: [1; 3], ..<_>::default() }, 0).finish();
        let module = back::write(&empty, Interface::unbound(&empty), &options)?;
        device.check_pipeline(&[module], &options)?;
    }
    Ok(device)
}

/// The original runs first and last, which shows how steady the device is.
fn measure(path: &Path, device: &Device) -> Result<Vec<Value>, FileError> {
    let case: Case = serde_json::from_slice(&fs::read(path)?)?;
    let requests = case.variants.iter().map(Variant::enlarged).collect::<Result<Vec<_>, _>>()?;
    let (first, request) = case.variants.iter().zip(&requests).next().ok_or("it has no variant")?;
    let spirv = ash::util::read_spv(&mut fs::File::open(path.with_extension("spv"))?)?;
    let original =
        Native { spirv, push_constants: &case.push_constants, resources: &first.resources };
    let reference = original.run(device, request)?;
    let reference = request.outputs(&reference);

    let mut rows = vec![row(device, "original", "first", &reference, &reference)];
    for (variant, request) in case.variants.iter().zip(&requests) {
        for (name, accuracy) in [("exact", Accuracy::exact()), ("fast", Accuracy::fast())] {
            let options = Options { accuracy, ..Options::new(device.target().clone()) };
            let outcome = Runner::Vulkan(device).run(request, &options)?;
            let outputs = request.outputs(&outcome.state);
            let mut row = row(device, &variant.name, name, &outputs, &reference);
            row["strategy"] = format!("{:?}", outcome.modules[0].strategy()).into();
            rows.push(row);
        }
    }
    let again = original.run(device, request)?;
    rows.push(row(device, "original", "last", &request.outputs(&again), &reference));
    Ok(rows)
}

impl Variant {
    fn enlarged(&self) -> Result<Box<Request>, FileError> {
        let AnyRequest::Amd(mut request) = AnyRequest::parse(self.request.to_string().as_bytes())?
        else {
            return Err(format!("{} is not AMD code", self.name).into());
        };
        self.growth.iter().try_for_each(|&(address, growth)| request.enlarge(address, growth))?;
        Ok(request)
    }
}

/// About the device's last run.
fn row(device: &Device, variant: &str, mode: &str, got: &[Output], want: &[Output]) -> Value {
    const CHUNK: usize = 1024;
    let timing = device.last_timing().expect("the device has timed runs");
    let compare = |(at, want): (usize, &Output)| {
        let Some(got) = got.get(at).filter(|got| got.words.len() == want.words.len()) else {
            return json!({"words": want.words.len(), "differing": want.words.len()});
        };
        let chunks = got.words.par_chunks(CHUNK).zip(want.words.par_chunks(CHUNK));
        let differing = chunks.filter(|(a, b)| a != b).map(|(a, b)| want.count_differing(a, b));
        json!({"words": want.words.len(), "differing": differing.sum::<usize>()})
    };
    json!({
        "device": device.name(),
        "variant": variant,
        "mode": mode,
        "run_ns": timing.run.as_nanos(),
        "pipeline_ns": timing.pipeline.as_nanos(),
        "outputs": want.iter().enumerate().map(compare).collect::<Value>(),
    })
}
