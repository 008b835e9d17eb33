//! Request files: one shader, the state that it runs under and the results that it should give.

pub(crate) mod draw;
#[cfg(test)]
mod draw_tests;
mod dxbc;
mod enlarge;
mod expect;
mod frame;
mod geometry;
mod linked;
mod pipeline;
mod pixel;
pub(crate) mod registers;
mod scale;
mod schema;
mod state;
mod tessellation;
#[cfg(test)]
mod tests;
mod value;
mod vertex;

use serde_json::Value;

pub(crate) use dxbc::{DxbcRequest, Shader as DxbcShader};
pub(crate) use enlarge::Growth;
pub(crate) use expect::{Mismatch, Output};
pub(crate) use frame::{Frame, Surface};
use schema::RequestFile;
pub(crate) use state::{Image, State};

use crate::{ComputeState, Debugging, Error, Options, Part, Program, Shader, Stage, StageState};

/// The most words of code and memory together, and the most of images: 128 MiB each.
const MAX_WORDS: usize = 32 << 20;
/// No stage has more user SGPRs.
const MAX_USER_DATA: usize = 32;

/// Why a file cannot be used as a request.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RequestError {
    /// Well-formed JSON that is about something else.
    #[error("not a request: it has neither `isa` nor `code`")]
    NotARequest,
    #[error("not supported yet: {0}")]
    Unsupported(String),
    /// The place, then the cause.
    #[error("{0}")]
    Invalid(String),
}

fn invalid(place: impl std::fmt::Display, reason: impl std::fmt::Display) -> RequestError {
    RequestError::Invalid(format!("{place}: {reason}"))
}

/// Refuses a total past a limit. Callers count before they expand, so the refusal is quick.
fn check_limit(
    place: &str,
    lengths: impl IntoIterator<Item = usize>,
    limit: usize,
) -> Result<(), RequestError> {
    match lengths.into_iter().fold(0, usize::saturating_add) {
        total if total > limit => {
            Err(invalid(place, format!("{total} words are past the limit of {limit}")))
        }
        _ => Ok(()),
    }
}

/// A request for either kind of guest.
#[derive(Clone, Debug)]
pub(crate) enum AnyRequest {
    Amd(Box<Request>),
    Dxbc(Box<DxbcRequest>),
}

impl AnyRequest {
    /// Reads a file's bytes: UTF-8, or UTF-16 with a byte-order mark.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, RequestError> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let json: Value =
            serde_json::from_str(&text).map_err(|error| invalid("bad JSON", error))?;
        check_kind(&json)?;
        if json["isa"] == "dxbc" {
            return Ok(Self::Dxbc(DxbcRequest::parse(&text)?.into()));
        }
        Ok(Self::Amd(Request::new(schema::parse(&text)?)?.into()))
    }

    /// That of its own program.
    pub(crate) fn stage(&self) -> Stage {
        match self {
            Self::Amd(request) => request.file.stage,
            Self::Dxbc(request) => request.shaders()[0].stage,
        }
    }

    /// Only its own program prints, and not those that are linked to it.
    pub(crate) fn debug(&mut self, debugging: Debugging) {
        match self {
            Self::Amd(request) => {
                request.linked.iter_mut().for_each(|other| other.debugging = debugging.silent());
                request.debugging = debugging;
            }
            Self::Dxbc(request) => request.debugging = debugging,
        }
    }
}

/// A request for AMD code, whose parts fit together.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    file: RequestFile,
    stage: StageState,
    user_data: Vec<u32>,
    state: State,
    /// The other programs of its pipeline.
    linked: Vec<Request>,
    origin: Option<Origin>,
    debugging: Debugging,
}

/// The shader file that a request was made from.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Origin {
    /// The kind of file, in words.
    pub(crate) format: &'static str,
    /// What it says that no field of a request holds.
    pub(crate) details: Vec<String>,
    /// What it does not say, and the request takes to be so.
    pub(crate) assumed: Vec<String>,
}

impl Request {
    /// Reads a request that is known to be for AMD code.
    #[cfg(test)]
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, RequestError> {
        match AnyRequest::parse(bytes)? {
            AnyRequest::Amd(request) => Ok(*request),
            AnyRequest::Dxbc(_) => panic!("the request is for Direct3D"),
        }
    }

    /// A request with the fields that a file of it would have.
    pub(crate) fn of_fields(fields: &Value, origin: Origin) -> Result<Self, RequestError> {
        check_kind(fields)?;
        let file = serde_path_to_error::deserialize(fields)
            .map_err(|error| RequestError::Invalid(error.to_string()))?;
        Ok(Self { origin: Some(origin), ..Self::new(file)? })
    }

    fn new(mut file: RequestFile) -> Result<Self, RequestError> {
        let linked = linked::programs(&mut file)?;
        check_limit("user_data", [file.user_data.len()], MAX_USER_DATA)?;
        file.stream_out.iter().try_for_each(|stream_out| stream_out.check())?;
        let state = State::new(&file)?;
        if let Some(expect) = &file.expect {
            expect::validate(expect, &state)?;
        }
        Ok(Self {
            stage: stage_state(&file)?,
            user_data: file.user_data.iter().collect(),
            state,
            linked,
            origin: None,
            debugging: Debugging::default(),
            file,
        })
    }

    /// The request as a file, with every default spelt out and without its `x-` notes.
    pub(crate) fn to_json(&self) -> String {
        schema::to_json(&self.file)
    }

    pub(crate) fn program(&self) -> Program<'_> {
        let file = &self.file;
        let part = |name: &str| {
            let (_, address, _) = file.parts().find(|&(field, ..)| field == name)?;
            Some(Part::new(self.state.code(address), address))
        };
        let program = Program {
            isa: file.isa,
            code: self.state.code(file.code_address.0),
            address: file.code_address.0,
            back: part("back.code"),
            copy: part("copy.code"),
            state: self.stage.clone(),
            wave_size: file.wave_size,
            user_data_base: file.user_data_base.0,
            user_data_count: file.user_data_count.map_or(self.user_data.len() as u32, |it| it.0),
            float_mode: file.float_mode.0,
            dx10_clamp: file.dx10_clamp,
            ieee_mode: file.ieee_mode,
            scratch_bytes: file.scratch_bytes.0,
            stream_out: file.stream_out.as_ref().map(|it| it.state()).unwrap_or_default(),
            fetch_shader: None,
        };
        let given = part("fetch.code").map(|fetch| fetch.address);
        Program { fetch_shader: given.or(program.find_fetch_shader(&self.user_data)), ..program }
    }

    /// Its own program, with any debugging aids. `state` is that of the whole request.
    pub(crate) fn lift(&self, state: &State) -> Result<Shader, Error> {
        self.debugging.lift(&self.program(), state)
    }

    /// `options`, with the pipeline state that the request gives.
    pub(crate) fn options(&self, options: &Options) -> Options {
        let mut options = options.clone();
        if let Some(vertex) = &self.file.vertex {
            options.pipeline.vertex = vertex.pipeline();
        }
        if let Some(tessellation) = &self.file.tessellation {
            options.pipeline.tessellation = tessellation.pipeline();
        }
        if self.file.stage == Stage::Pixel {
            options.pipeline.pixel = self.file.pixel.clone().unwrap_or_default().pipeline();
        }
        if let Some(scale) = &self.file.scale {
            options.scale = scale.into();
        }
        if let Some(topology) = self.file.draw.as_ref().and_then(|draw| draw.topology) {
            options.pipeline.primitive = topology.rasterised();
        }
        geometry::add_state(&self.file, &mut options.pipeline);
        if options.pipeline.vertex.list.is_some() {
            options.pipeline.primitive = crate::Primitive::Triangles;
        }
        if let Some(pipeline) = &self.file.pipeline {
            pipeline.apply(&mut options.pipeline);
        }
        options
    }

    /// There is none for a request file.
    pub(crate) fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    pub(crate) fn user_data(&self) -> &[u32] {
        &self.user_data
    }

    /// The number of workgroups on each axis. A request without it can only be compiled.
    pub(crate) fn dispatch(&self) -> Option<[u32; 3]> {
        self.file.dispatch.map(|counts| counts.numbers())
    }

    /// How its programs are drawn. Without it, they can only be compiled.
    pub(crate) fn draw(&self) -> Option<&draw::Draw> {
        self.file.draw.as_ref()
    }

    /// Itself, then the programs that are linked to it. They all run in its state.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.linked)
    }

    /// The state before the run. A runner works on a clone.
    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    /// Lets a test fill memory without spelling it out as text.
    #[cfg(test)]
    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// The places of `expect` in the state after a run.
    pub(crate) fn outputs<'a>(&'a self, state: &'a State) -> Vec<Output<'a>> {
        self.file.expect.as_ref().map_or(Vec::new(), |expect| expect::outputs(expect, state))
    }

    /// Compares the state after a run with `expect`, if the request has it.
    pub(crate) fn check(&self, state: &State) -> Option<Result<(), Mismatch>> {
        self.file.expect.as_ref().map(|expect| expect::compare(expect, state))
    }
}

fn stage_state(file: &RequestFile) -> Result<StageState, RequestError> {
    let fields = [
        (Stage::Compute, file.compute.is_some()),
        (
            Stage::Vertex,
            file.vertex.is_some() && matches!(file.stage, Stage::Compute | Stage::Pixel),
        ),
        (Stage::Pixel, file.pixel.is_some()),
        (Stage::Mesh, file.mesh.is_some() && file.stage != Stage::Domain),
    ];
    if let Some((other, _)) = fields.iter().find(|&&(stage, given)| given && stage != file.stage) {
        return Err(invalid(other, format!("a {} shader has no such state", file.stage)));
    }
    let tessellation = file.tessellation.clone().unwrap_or_default();
    let vertex = || file.vertex.clone().unwrap_or_default().state();
    let words = vertex().draw_words;
    Ok(match (file.stage, &file.compute) {
        (Stage::Pixel, _) => {
            let pixel = file.pixel.clone().unwrap_or_default();
            pixel.check()?;
            StageState::Pixel(pixel.state())
        }
        (Stage::Vertex, _) => StageState::Vertex(vertex()),
        (Stage::Local, _) => StageState::Local(vertex()),
        (Stage::Export, _) => StageState::Export(vertex()),
        (Stage::Hull, _) => StageState::Hull(tessellation.hull(words)),
        (Stage::Domain, _) => {
            let ngg =
                file.mesh.as_ref().map(|mesh| mesh.state(file.geometry.as_ref(), <_>::default()));
            StageState::Domain(tessellation.domain(ngg))
        }
        (Stage::Geometry, _) => StageState::Geometry(required(&file.geometry, "geometry")?.state()),
        (Stage::Mesh, _) => {
            StageState::Mesh(required(&file.mesh, "mesh")?.state(file.geometry.as_ref(), words))
        }
        (_, Some(compute)) => StageState::Compute(ComputeState {
            threads: compute.threads.numbers(),
            group_id: compute.group_id.0,
            tg_size: compute.tg_size,
            thread_id_dims: compute.thread_id_dims.0,
            lds_bytes: compute.lds_bytes.0,
        }),
        (_, None) => return Err(RequestError::Invalid("missing field `compute`".to_owned())),
    })
}

fn required<'a, T>(field: &'a Option<T>, name: &str) -> Result<&'a T, RequestError> {
    field.as_ref().ok_or_else(|| RequestError::Invalid(format!("missing field `{name}`")))
}

/// Refuses a kind of request whose fields the schema would only report as unknown.
fn check_kind(json: &Value) -> Result<(), RequestError> {
    if json.get("isa").is_none() && json.get("code").is_none() {
        return Err(RequestError::NotARequest);
    }
    match json["version"].as_u64() {
        Some(version @ 2..) => Err(RequestError::Unsupported(format!("version {version}"))),
        _ => Ok(()),
    }
}
