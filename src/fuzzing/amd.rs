//! AMD programs through the public calls: their code, and then all the state around it.

use std::hint::black_box;
use std::path::Path;

use super::{Fuzzer, Mutator, accepted, instructions, modules_of, request};
use crate::front::amd;
use crate::request::{AnyRequest, Request};
use crate::stored::{Stored, records};
use crate::{
    Debugging, Directory, GuestMemory, Key, Module, Options, Part, Plan, Printf, Program, Resolved,
};

/// Changes the code alone, which is also measured and disassembled.
pub const CODE: Fuzzer = Fuzzer {
    seeds,
    mutate: |mutator, input, donor| Case::mutate(input, donor, mutator, Case::change_code),
    run: |input| Case::read(&mut &*input).map(|it| it.list_and_compile()).unwrap_or_default(),
    describe,
};

/// Changes the stage's registers, the descriptors, the key, the pipeline's state and the target.
pub const PIPELINE: Fuzzer = Fuzzer {
    seeds,
    mutate: |mutator, input, donor| Case::mutate(input, donor, mutator, Case::change_anything),
    run: |input| Case::read(&mut &*input).map(|it| it.compile()).unwrap_or_default(),
    describe,
};

/// Seeds keep only so much of a region. Descriptors come first, and the rest is data.
const MAX_REGION_WORDS: usize = 96;

/// All that the three calls take.
pub struct Case {
    /// Without its code.
    program: Program<'static>,
    /// The front half, the back half and the copy shader.
    code: [Vec<u32>; 3],
    pub guest: Guest,
    options: Options,
    /// The bits to flip in the draw's key, since a key may come from a file.
    key_flips: Vec<u32>,
    /// Where a debugging aid prints.
    printf: Option<u32>,
}

/// What a draw is resolved in.
#[derive(Debug)]
pub struct Guest {
    user_data: Vec<u32>,
    regions: Vec<(u64, Vec<u32>)>,
    /// Repeats over the rest of memory. If it is empty, that is unreadable.
    filler: Vec<u32>,
}

records! {
    Case { program, code, guest, options, key_flips, printf }
    Guest { user_data, regions, filler }
}

fn seeds(path: &Path, bytes: &[u8]) -> Vec<Vec<u8>> {
    Case::of_file(path, bytes).iter().map(Case::to_stored).collect()
}

fn describe(input: &[u8]) -> String {
    let Some(case) = Case::read(&mut &*input) else { return String::new() };
    let Case { program, code, guest, options, key_flips, printf } = &case;
    let listings =
        code.each_ref().map(|code| instructions::listing(program.isa, program.wave_size, code));
    format!(
        "{}\n{code:08x?}\n{program:?}\n{guest:x?}\n{options:?}\n{key_flips:x?}\n{printf:?}\n",
        listings.concat()
    )
}

impl Case {
    /// One for each AMD program that a file has.
    pub fn of_file(path: &Path, bytes: &[u8]) -> Vec<Self> {
        let Some(AnyRequest::Amd(request)) = request::of_file(path, bytes) else {
            return Vec::new();
        };
        request.programs().map(|program| Self::new(program, &request)).collect()
    }

    fn new(own: &Request, whole: &Request) -> Self {
        let program = own.program();
        let [back, copy] = [program.back, program.copy].map(|it| it.map_or(&[][..], |it| it.code));
        let regions = whole.state().regions.iter().filter(|it| program.index(it.address).is_none());
        let regions = regions
            .map(|it| (it.address, it.words.iter().copied().take(MAX_REGION_WORDS).collect()));
        let user_data = own.user_data().to_vec();
        Self {
            code: [program.code, back, copy].map(<[u32]>::to_vec),
            program: crate::cache::with_code(&program, [&[]; 3]),
            guest: Guest { user_data, regions: regions.collect(), filler: vec![0] },
            options: own.options(&whole.options(&Options::default())),
            key_flips: Vec::new(),
            printf: None,
        }
    }

    pub fn program(&self) -> Program<'_> {
        crate::cache::with_code(&self.program, self.code.each_ref().map(Vec::as_slice))
    }

    fn mutate(
        mut input: &[u8],
        mut donor: &[u8],
        mutator: &mut Mutator,
        change: fn(&mut Self, &Self, &mut Mutator),
    ) -> Option<Vec<u8>> {
        let mut case = Self::read(&mut input)?;
        change(&mut case, &Self::read(&mut donor)?, mutator);
        Some(case.to_stored())
    }

    fn change_code(&mut self, donor: &Self, mutator: &mut Mutator) {
        let parts = self.code.iter_mut().enumerate();
        let parts = parts.filter(|(at, code)| *at == 0 || !code.is_empty()).map(|(_, code)| code);
        if let Some(code) = mutator.pick_mut(&mut parts.collect::<Vec<_>>()) {
            mutator.code(self.program.isa, code, &donor.code[0]);
        }
    }

    fn change_anything(&mut self, donor: &Self, mutator: &mut Mutator) {
        match mutator.below(32) {
            0..8 => self.guest.change(&donor.guest, mutator),
            8..17 => mutator.options(&mut self.options, &donor.options),
            17..20 => mutator.field(&mut self.program.state),
            20..22 => mutator.field(&mut self.program),
            22 => self.program.state = donor.program.state.clone(),
            23 | 24 => {
                self.key_flips.resize(self.key_flips.len().max(mutator.below(24)), 0);
                mutator.word(&mut self.key_flips);
            }
            25 => {
                self.printf =
                    mutator.one_in(2).then(|| 4 * mutator.below(self.code[0].len()) as u32)
            }
            _ => self.change_code(donor, mutator),
        }
    }

    fn list_and_compile(&self) -> Vec<Module> {
        let program = self.program();
        let own = |address, words: &mut [u32]| {
            read_part(Part::new(program.code, program.address), address, words)
        };
        accepted(crate::measure(program.isa, program.address, &own));
        accepted(amd::disassemble(&program, &self.guest.mapped()));
        black_box(
            accepted(amd::graph(&program, &self.guest.mapped())).map(|graph| graph.to_string()),
        );
        self.compile()
    }

    pub fn compile(&self) -> Vec<Module> {
        let program = self.program();
        let printf = self.printf.map(|offset| Printf::new(offset, "v0, s[0:1], exec, scc"));
        let debugging =
            Debugging { names: printf.is_some(), printf: Vec::from_iter(printf), ..<_>::default() };
        let Some(shader) = accepted(debugging.lift(&program, &self.guest.mapped())) else {
            return Vec::new();
        };
        assert!(shader.plan().is_whole(), "the cache would refuse the plan");
        let draw = self.guest.resolve(shader.plan());
        let mut key =
            draw.as_ref().map_or(shader.plan().default_key(), Resolved::key).words().to_vec();
        key.iter_mut().zip(&self.key_flips).for_each(|(word, flips)| *word ^= flips);
        let options = self.options.for_draw(draw.as_ref());
        modules_of(shader.compile(&Key::from_words(&key), &options))
    }
}

impl Guest {
    pub fn change(&mut self, donor: &Self, mutator: &mut Mutator) {
        let donated = mutator.pick(&donor.regions).map_or(&donor.user_data, |region| &region.1);
        match (mutator.below(8), mutator.pick_mut(&mut self.regions)) {
            (0, _) => mutator.words(&mut self.filler, donated),
            (1, _) => mutator.list(&mut self.regions, &donor.regions),
            (2..5, Some((_, words))) => mutator.words(words, donated),
            _ => mutator.words(&mut self.user_data, &donor.user_data),
        }
    }

    /// The regions alone. Code that ran into the filler would only end at a limit, and slowly.
    pub fn mapped(&self) -> impl GuestMemory {
        |address, words: &mut [u32]| {
            let mut regions = self.regions.iter().map(|(start, words)| Part::new(words, *start));
            regions.any(|region| read_part(region, address, words))
        }
    }

    /// Does what a host does for a draw.
    pub fn resolve(&self, plan: &Plan) -> Option<Resolved> {
        let mut draw = Resolved::new();
        accepted(plan.resolve(&self.user_data, self, &mut draw))?;
        if plan.needs_directory(&draw) {
            let mut directory = Directory::new(4);
            directory.add_misses(&self.filler);
            accepted(directory.update(plan, &mut draw, self, |_| true))?;
        }
        for (index, buffer) in (0..).zip(draw.buffers().to_vec()) {
            draw.truncate_buffer(index, buffer.bytes().end / 2);
        }
        for image in draw.images() {
            black_box((image.view_type(), image.view_swizzle(), image.size(), image.pitch()));
            black_box((image.level_count(), image.image_level_count(), image.layer_count()));
        }
        black_box(format!("{draw:?}"));
        Some(draw)
    }
}

impl GuestMemory for Guest {
    fn read(&self, address: u64, words: &mut [u32]) -> bool {
        (0..).zip(words).all(|(index, word)| {
            let (address, word) = (address.wrapping_add(4 * index), std::slice::from_mut(word));
            let in_filler = (address / 4).checked_rem(self.filler.len() as u64);
            self.mapped().read(address, word)
                || in_filler.is_some_and(|at| read_part(Part::new(&self.filler, 0), 4 * at, word))
        })
    }
}

fn read_part(part: Part, address: u64, words: &mut [u32]) -> bool {
    let rest = part.code.get((address.wrapping_sub(part.address) / 4) as usize..);
    rest.and_then(|rest| rest.get(..words.len())).map(|it| words.copy_from_slice(it)).is_some()
}
