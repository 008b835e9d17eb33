//! A disk cache of plans and modules, so that a warm start lifts and compiles nothing.
//!
//! ```
//! use wavelift::cache::Cache;
//! use wavelift::{ComputeState, Isa, NoMemory, Options, Program, Resolved, StageState};
//!
//! # let temporary = tempfile::tempdir()?;
//! # let folder = temporary.path();
//! let code = [0xbf81_0000]; // s_endpgm
//! let program = Program::new(Isa::Rdna2, &code, StageState::Compute(ComputeState::new([64, 1, 1])));
//! for compiles in [1, 0] {
//!     let cache = Cache::open(folder, 256 << 20)?;
//!     let shader = cache.lift(&program, &NoMemory)?;
//!     let mut draw = Resolved::new();
//!     shader.plan().resolve(&[], &NoMemory, &mut draw)?;
//!     let modules = shader.compile(draw.key(), &Options::default())?;
//!     assert_eq!((modules.len(), cache.statistics().compiles), (1, compiles));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod name;
mod recipe;
mod schema;
mod store;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fmt, io};

use rustc_hash::FxHashMap;

#[cfg(all(any(test, fuzzing), feature = "cli"))]
pub(crate) use self::recipe::with_code;
use self::{name::Release, recipe::Recipe, store::Store};
use crate::stored::{Stored, choices, stored_as};
use crate::{
    Api, Error, ErrorKind, GuestMemory, Key, Module, OUTPUT_VERSION, Options, Phase, Plan, Program,
    Shader, Stage, dxbc,
};

/// An open cache. Threads and processes may share one, and a clone is another handle to it.
///
/// Of modules, it keeps only SPIR-V. Once open, it never fails a shader: what it cannot read or write, it compiles. It closes when
/// the last handle and the last [`CachedShader`] are dropped.
#[derive(Clone)]
pub struct Cache(Arc<Shared>);

struct Shared {
    store: Store,
    release: Release,
    session: Mutex<Session>,
}

/// What lasts only as long as the cache is open.
#[derive(Default)]
struct Session {
    replacements: FxHashMap<(u64, Stage), Vec<u32>>,
    statistics: Statistics,
}

/// What a cache has done since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The plans and variants that it had.
    pub hits: u64,
    /// The programs that it lifted.
    pub lifts: u64,
    /// The variants that it compiled.
    pub compiles: u64,
    /// How often it found its file damaged, and started an empty one.
    pub resets: u64,
}

/// A stored variant. The [provenance](Module::provenance) of its modules names their shaders.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The key that it was compiled for. That of Direct3D shaders is empty.
    pub key: Key,
    /// The options that it was compiled with.
    pub options: Options,
    /// Its modules, in pipeline order.
    pub modules: Vec<Module>,
}

/// What variants are compiled from.
enum Source {
    Amd(Arc<Recipe>),
    Dxbc(Vec<Vec<u8>>),
}

choices! {
    Source { Amd(recipe) = 0, Dxbc(containers) = 1 }
}

stored_as! {
    Arc<Recipe> as Recipe: |shared| **shared, |recipe| Some(Self::new(recipe));
}

impl Cache {
    /// Opens the cache in a folder, and makes both if need be. This reads and checks all of it.
    ///
    /// To stay within `max_bytes`, it drops the entries that have gone unused for longest.
    pub fn open(folder: impl AsRef<Path>, max_bytes: u64) -> io::Result<Self> {
        Self::open_as(Release::new(OUTPUT_VERSION), folder.as_ref(), max_bytes)
    }

    fn open_as(release: Release, folder: &Path, max_bytes: u64) -> io::Result<Self> {
        let store = Store::open(folder, max_bytes).map_err(|error| {
            let reason = format!("cannot open the cache in {}: {error}", folder.display());
            io::Error::new(error.kind(), reason)
        })?;
        Ok(Self(Arc::new(Shared { store, release, session: <_>::default() })))
    }

    /// Does what [`lift`](crate::lift) does, unless it has the plan already.
    ///
    /// A stored plan serves the same code at any address, unless the code depends on where it is.
    pub fn lift(&self, program: &Program, memory: &dyn GuestMemory) -> Result<CachedShader, Error> {
        let Shared { store, release, .. } = &*self.0;
        let sources = |is_movable| release.sources_of(&recipe::identity(program, is_movable));
        let cached = |name, recipe, plan, lifted| {
            Ok(CachedShader { cache: self.clone(), name, recipe, plan, lifted })
        };
        for (name, bytes) in [true, false].into_iter().flat_map(|it| store.find(&sources(it))) {
            let input = &mut &bytes[..];
            if let Some(Source::Amd(recipe)) = Source::read(input)
                && recipe.matches(program, memory)
                && let Some(plan) = Plan::read(input).filter(Plan::is_whole)
            {
                self.session().statistics.hits += 1;
                store.touch(&name);
                return cached(name, recipe, plan, OnceLock::new());
            }
        }
        self.session().statistics.lifts += 1;
        let (recipe, shader) = Recipe::record(program, memory)?;
        let name = name::extended(&sources(recipe.is_movable(&shader)), &recipe.reads.to_stored());
        let recipe = Arc::new(recipe);
        let entry = (Source::Amd(Arc::clone(&recipe)), shader.plan.clone());
        store.set(&name, Some(entry.to_stored()));
        cached(name, recipe, entry.1, Ok(shader).into())
    }

    /// Does what [`dxbc::link`] does, for one shader or several, unless it has the modules already.
    pub fn link_dxbc(&self, shaders: &[&[u8]], options: &Options) -> Result<Vec<Module>, Error> {
        let source = Source::Dxbc(shaders.iter().map(|bytes| bytes.to_vec()).collect()).to_stored();
        let name = name::extended(&self.0.release.sources_of(&source), &[]);
        self.variant(&name, &Key::default(), options, || {
            let modules = dxbc::link(shaders, options)?;
            self.0.store.set(&name, Some(source));
            Ok(modules)
        })
    }

    fn variant(
        &self,
        source: &[u8],
        key: &Key,
        options: &Options,
        compile: impl FnOnce() -> Result<Vec<Module>, Error>,
    ) -> Result<Vec<Module>, Error> {
        if options.target.api != Api::Vulkan {
            self.session().statistics.compiles += 1;
            return compile();
        }
        let store = &self.0.store;
        let mut bytes = key.to_stored();
        options.write(&mut bytes);
        let name = name::extended(&name::variants_of(source), &bytes);
        let found = store.get(&name).and_then(|it| read_modules(&mut it.strip_prefix(&bytes[..])?));
        let mut modules = if let Some(modules) = found {
            self.session().statistics.hits += 1;
            store.touch(&name);
            modules
        } else {
            let modules = compile()?;
            self.session().statistics.compiles += 1;
            modules.write(&mut bytes);
            store.set(&name, Some(bytes));
            modules
        };
        // A source outlasts its variants, which could not be rebuilt without it.
        store.touch(source);
        self.apply_replacements(&mut modules);
        Ok(modules)
    }

    /// Reads the variants that it has now, one at a time, so that a host can build its pipelines
    /// before the game asks for them.
    pub fn entries(&self) -> impl Iterator<Item = Entry> + use<> {
        let cache = self.clone();
        self.0.store.names(&self.0.release.variants()).into_iter().filter_map(move |name| {
            let bytes = cache.0.store.get(&name)?;
            let input = &mut &bytes[..];
            let ((key, options), mut modules) = (Stored::read(input)?, read_modules(input)?);
            cache.apply_replacements(&mut modules);
            Some(Entry { key, options, modules })
        })
    }

    /// Gives other code to every module that runs in `stage` for the shader with this
    /// [hash](crate::Provenance::hash), or with `None` gives its own back.
    ///
    /// The code must have the bindings, constants and varyings of the module that it replaces. It
    /// is not stored, so a host replaces it again at each start.
    pub fn replace(&self, hash: u64, stage: Stage, spirv: Option<&[u32]>) -> Result<(), Error> {
        const MAGIC: u32 = 0x0723_0203;
        let replacements = &mut self.session().replacements;
        match spirv {
            Some(words @ [MAGIC, _, _, _, _, ..]) => {
                replacements.insert((hash, stage), words.into())
            }
            None => replacements.remove(&(hash, stage)),
            Some(_) => {
                let reason = "its replacement does not start with a SPIR-V header";
                let error = Error::new(ErrorKind::Invalid, Phase::Compile, reason);
                return Err(error.in_shader(stage, hash));
            }
        };
        Ok(())
    }

    fn apply_replacements(&self, modules: &mut [Module]) {
        let replacements = &self.session().replacements;
        for module in modules {
            if let Some(spirv) = replacements.get(&(module.provenance().hash, module.stage())) {
                module.spirv.clone_from(spirv);
            }
        }
    }

    /// Compiles again what other releases have stored, and drops their entries. Call it on a
    /// thread of its own after opening; the cache serves other threads meanwhile.
    ///
    /// Before each shader, `go_on` is told how many are done and how many there are. If it says no,
    /// the rest wait for the next call. A variant that no longer compiles is dropped.
    pub fn rebuild(&self, mut go_on: impl FnMut(usize, usize) -> bool) {
        let Shared { store, release, .. } = &*self.0;
        let mut stale = store.names(name::SOURCES);
        stale.retain(|name| !release.wrote(name));
        let total = stale.len();
        for (_, name) in stale.iter().enumerate().take_while(|&(done, _)| go_on(done, total)) {
            let variants = store.find(&name::variants_of(name));
            let wanted = variants.values().filter_map(|bytes| Stored::read(&mut &bytes[..]));
            match store.get(name).and_then(|bytes| Source::read(&mut &bytes[..])) {
                Some(Source::Amd(recipe)) => {
                    let program = recipe.program();
                    if let Ok(shader) = self.lift(&program, &recipe.memory(&program)) {
                        wanted.for_each(|(key, options)| _ = shader.compile(&key, &options));
                    }
                }
                Some(Source::Dxbc(shaders)) => {
                    let shaders: Vec<_> = shaders.iter().map(Vec::as_slice).collect();
                    wanted.for_each(|(_, options)| _ = self.link_dxbc(&shaders, &options));
                }
                None => {}
            }
            variants.keys().chain([name]).for_each(|name| store.set(name, None));
        }
    }

    /// Waits until the disk has all that was stored.
    ///
    /// After a write fails, as on a full disk, nothing more is stored until this has returned the
    /// error.
    pub fn flush(&self) -> io::Result<()> {
        self.0.store.flush()
    }

    /// What it has done since it was opened.
    pub fn statistics(&self) -> Statistics {
        let counted = self.session().statistics;
        Statistics { resets: self.0.store.resets(), ..counted }
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.0.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cache").field(&self.statistics()).finish()
    }
}

fn read_modules(input: &mut &[u8]) -> Option<Vec<Module>> {
    Vec::read(input).filter(|modules| modules.iter().all(Module::is_whole))
}

/// Stands for a [`Shader`], which it lifts only if the cache lacks a variant.
#[derive(Debug)]
pub struct CachedShader {
    cache: Cache,
    name: Vec<u8>,
    recipe: Arc<Recipe>,
    plan: Plan,
    lifted: OnceLock<Result<Shader, Error>>,
}

impl CachedShader {
    /// The stage that it runs in.
    pub fn stage(&self) -> Stage {
        self.plan.shader().1
    }

    /// The hash of its code.
    pub fn hash(&self) -> u64 {
        self.plan.shader().0
    }

    /// What to run for each draw.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Does what [`Shader::compile`] does, unless the cache has the modules already.
    pub fn compile(&self, key: &Key, options: &Options) -> Result<Vec<Module>, Error> {
        self.cache.variant(&self.name, key, options, || {
            let lifted = self.lifted.get_or_init(|| {
                self.cache.session().statistics.lifts += 1;
                let program = self.recipe.program();
                crate::lift(&program, &self.recipe.memory(&program))
            });
            lifted.as_ref().map_err(Error::clone)?.compile(key, options)
        })
    }
}
