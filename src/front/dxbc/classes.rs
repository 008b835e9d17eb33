//! The IFCE chunk: what a shader's interfaces can be linked to.

use super::chunk::{Chunk, halves, leading_words};
use crate::Error;

/// The most interface slots that a shader has.
pub const MAX_SLOTS: u32 = 253;

/// The classes, instances and interface slots of a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Classes {
    /// The name of each class.
    pub names: Vec<String>,
    /// The instances that the source declares.
    pub instances: Vec<ClassInstance>,
    /// For each interface slot, each class that fits it: its place in `names`, and its function
    /// table.
    slots: Vec<Vec<(usize, u32)>>,
    /// For each class: its rows of constants, its textures and its samplers.
    sizes: Vec<[u32; 3]>,
}

/// An object of a class, and where its members are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassInstance {
    /// Its name. That of an array's element ends in its index, as `lights[1]` does.
    pub name: String,
    /// Its place in [`Classes::names`].
    pub class: usize,
    /// The register of its constant buffer.
    pub constant_buffer: u32,
    /// Its first row of four words there.
    pub row: u32,
    /// The register of its first texture.
    pub texture: u32,
    /// The register of its first sampler.
    pub sampler: u32,
}

impl Classes {
    /// The size of a slot in the binding of kind [`ClassInstances`](crate::BindingKind::ClassInstances).
    pub const SLOT_WORDS: usize = 8;

    pub(super) fn read(chunk: Chunk) -> Result<Self, Error> {
        let [instance_count, class_count, run_count, _, instances, classes, runs] =
            chunk.words(0)?;
        let mut read = Self::default();
        for record in chunk.records(classes, class_count, 12)? {
            let [name, rows, resources] = leading_words(record);
            let [textures, samplers] = halves(resources);
            read.names.push(chunk.name(name)?);
            read.sizes.push([halves(rows)[1], textures, samplers]);
        }
        let class = |class: u32| match class < class_count {
            true => Ok(class as usize),
            false => Err(chunk.invalid(format_args!("has no class {class}"))),
        };

        for record in chunk.records(instances, instance_count, 16)? {
            let [name, shape, constants, resources] = leading_words(record);
            let ([kind, count], [constant_buffer, row]) = (halves(shape), halves(constants));
            let (name, class, [texture, sampler]) =
                (chunk.name(name)?, class(kind)?, halves(resources));
            if read.instances.len() + count as usize > usize::from(u16::MAX) {
                return Err(chunk.invalid("has too many instances"));
            }
            let [rows, textures, samplers] = read.sizes[class];
            read.instances.extend((0..count).map(|at| ClassInstance {
                name: if count == 1 { name.clone() } else { format!("{name}[{at}]") },
                class,
                constant_buffer,
                row: row + at * rows,
                texture: texture + at * textures,
                sampler: sampler + at * samplers,
            }));
        }

        for record in chunk.records(runs, run_count, 16)? {
            let [length, count, classes, tables] = leading_words(record);
            if !(1..=MAX_SLOTS - read.slots.len() as u32).contains(&length) {
                return Err(chunk.invalid(format_args!("has more than {MAX_SLOTS} slots")));
            }
            let pairs = chunk.records(classes, count, 2)?.zip(chunk.records(tables, count, 4)?);
            let fits = pairs.map(|(kind, table)| {
                let [table] = leading_words(table);
                Ok((class(u16::from_le_bytes([kind[0], kind[1]]).into())?, table))
            });
            let fits = fits.collect::<Result<Vec<_>, Error>>()?;
            read.slots.extend(std::iter::repeat_n(fits, length as usize));
        }
        Ok(read)
    }

    /// How many interface slots the shader has. Each element of an array takes one.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The instance that the source declares under this name. For a class's name, a new instance
    /// whose registers are all 0.
    pub fn instance(&self, name: &str) -> Option<ClassInstance> {
        self.instances.iter().find(|instance| instance.name == name).cloned().or_else(|| {
            let class = self.names.iter().position(|class| class == name)?;
            Some(ClassInstance { name: name.into(), class, ..ClassInstance::default() })
        })
    }

    /// The words that link a slot to an instance, unless its class does not fit there.
    pub fn link(&self, slot: usize, instance: &ClassInstance) -> Option<[u32; Self::SLOT_WORDS]> {
        let &(_, table) = self.slots.get(slot)?.iter().find(|fit| fit.0 == instance.class)?;
        let ClassInstance { constant_buffer, row, texture, sampler, .. } = *instance;
        Some([constant_buffer, row, texture, sampler, table, 0, 0, 0])
    }
}
