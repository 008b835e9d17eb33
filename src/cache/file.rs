//! The database file: checked entries, a size limit, and a fresh start after damage.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use redb::{
    CompactionMode, ConcurrencyMode, Database, Error, ReadableDatabase, ReadableTable,
    TableDefinition, TableError, WriteTransaction,
};
use twox_hash::XxHash3_64;

/// The number is that of the tables' layout.
pub const FILE_NAME: &str = "wavelift-1.redb";
/// Each entry's checksum and bytes, by its name.
const ENTRIES: TableDefinition<&[u8], (u64, &[u8])> = TableDefinition::new("entries");
/// When each entry was last used, and the room that it takes.
const USES: TableDefinition<&[u8], (u64, u64)> = TableDefinition::new("uses");
/// The latest of those times, and the sum of that room.
const TOTALS: TableDefinition<(), (u64, u64)> = TableDefinition::new("totals");

/// An entry is read once in a run, so little is worth keeping in memory.
const MEMORY_BYTES: usize = 8 << 20;

/// Changes that are written all at once, or not at all.
#[derive(Clone, Default)]
pub struct Batch {
    /// An entry without bytes is removed.
    pub entries: BTreeMap<Vec<u8>, Option<Arc<[u8]>>>,
    /// The entries that were used, each with a number that rises with time.
    pub uses: BTreeMap<Vec<u8>, u64>,
}

pub struct File {
    path: PathBuf,
    max_bytes: u64,
    state: RwLock<State>,
}

#[derive(Default)]
struct State {
    /// There is none while the file cannot be opened.
    database: Option<Database>,
    /// Tells the threads that meet one failure that the first has dealt with it.
    openings: u64,
    resets: u64,
}

impl File {
    pub fn open(folder: &Path, max_bytes: u64) -> io::Result<Self> {
        std::fs::create_dir_all(folder)?;
        // The file is opened again after a failure, perhaps from another working directory.
        let path = std::path::absolute(folder)?.join(FILE_NAME);
        let file = Self { path, max_bytes, state: RwLock::default() };
        file.ensure_open()?;
        Ok(file)
    }

    pub fn ensure_open(&self) -> io::Result<()> {
        if self.state.read().unwrap_or_else(PoisonError::into_inner).database.is_some() {
            return Ok(());
        }
        self.reopen(&mut self.state.write().unwrap_or_else(PoisonError::into_inner), false)
    }

    /// How often a damaged file has been replaced by an empty one.
    pub fn resets(&self) -> u64 {
        self.state.read().unwrap_or_else(PoisonError::into_inner).resets
    }

    /// Shows each entry whose name starts with `prefix`. After a failure, the rest are missing.
    pub fn scan(&self, prefix: &[u8], mut visit: impl FnMut(&[u8], &[u8])) {
        _ = self.with(|database| {
            let entries = match database.begin_read()?.open_table(ENTRIES) {
                Err(TableError::TableDoesNotExist(_)) => return Ok(()),
                entries => entries?,
            };
            for entry in entries.range(prefix..)? {
                let (name, value) = entry?;
                let (name, (sum, bytes)) = (name.value(), value.value());
                if !name.starts_with(prefix) {
                    break;
                }
                if sum != checksum(name, bytes) {
                    return Err(Error::Corrupted("an entry fails its checksum".into()));
                }
                visit(name, bytes);
            }
            Ok(())
        });
    }

    pub fn write(&self, batch: &Batch) -> io::Result<()> {
        let attempt = || {
            self.with(|database| {
                let transaction = database.begin_write()?;
                self.apply(batch, &transaction)?;
                Ok(transaction.commit()?)
            })
        };
        // After damage, the new file takes the batch.
        let resets = self.resets();
        attempt().or_else(|error| if self.resets() > resets { attempt() } else { Err(error) })
    }

    fn apply(&self, batch: &Batch, transaction: &WriteTransaction) -> Result<(), Error> {
        let mut entries = transaction.open_table(ENTRIES)?;
        let mut uses = transaction.open_table(USES)?;
        let mut totals = transaction.open_table(TOTALS)?;
        let (then, mut total) = totals.get(())?.map_or((0, 0), |found| found.value());
        let mut now = then;

        for (name, bytes) in &batch.entries {
            let name = &name[..];
            total -= uses.remove(name)?.map_or(0, |old| old.value().1).min(total);
            entries.remove(name)?;
            if let Some(bytes) = bytes.as_ref().filter(|it| room(name, it) <= self.budget()) {
                entries.insert(name, (checksum(name, bytes), &bytes[..]))?;
                uses.insert(name, (then, room(name, bytes)))?;
                total += room(name, bytes);
            }
        }
        for (name, &later) in &batch.uses {
            let room = uses.get(&name[..])?.map(|found| found.value().1);
            if let Some(room) = room {
                uses.insert(&name[..], (then + later, room))?;
                now = now.max(then + later);
            }
        }
        if total > self.budget() {
            let mut by_age = Vec::new();
            for found in uses.iter()? {
                let (name, value) = found?;
                by_age.push((value.value(), name.value().to_vec()));
            }
            by_age.sort_unstable();
            total = by_age.iter().map(|((_, room), _)| room).sum();
            // A quarter goes at a time, so that this is rare.
            for ((_, room), name) in by_age {
                if total <= self.budget() / 4 * 3 {
                    break;
                }
                entries.remove(&name[..])?;
                uses.remove(&name[..])?;
                total -= room;
            }
        }
        totals.insert((), (now, total))?;
        Ok(())
    }

    /// The room for entries. The rest of the limit is for pages that are only partly full.
    fn budget(&self) -> u64 {
        self.max_bytes / 2
    }

    fn with<T>(&self, job: impl FnOnce(&Database) -> Result<T, Error>) -> io::Result<T> {
        let state = self.state.read().unwrap_or_else(PoisonError::into_inner);
        let database = state.database.as_ref().ok_or(ErrorKind::NotConnected)?;
        let (result, opening) = (contain(|| job(database)), state.openings);
        drop(state);
        result.map_err(|error| {
            // redb refuses all work after a failure, until the file is opened again.
            let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
            if state.openings == opening {
                _ = self.reopen(&mut state, is_damage(&error));
            }
            to_io(error)
        })
    }

    fn reopen(&self, state: &mut State, is_damaged: bool) -> io::Result<()> {
        state.openings += 1;
        _ = contain(|| Ok(state.database.take().map(Database::close)));
        let create = || {
            let mut builder = Database::builder();
            builder.set_concurrency_mode(ConcurrencyMode::MultiWriter).set_cache_size(MEMORY_BYTES);
            // Unchecked, a damaged page can make redb recurse or allocate without end.
            Ok(builder.set_check_integrity_on_open(true).create(&self.path)?)
        };
        let opened = (!is_damaged).then(|| contain(create));
        let database =
            opened.filter(|it| !it.as_ref().is_err_and(is_damage)).unwrap_or_else(|| {
                state.resets += 1;
                // Another process may have removed it already.
                _ = std::fs::remove_file(&self.path);
                contain(create)
            });
        state.database = Some(database.map_err(to_io)?);
        Ok(())
    }
}

impl Drop for File {
    fn drop(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(mut database) = state.database.take() else { return };
        _ = contain(|| {
            // redb grows its file by doubling it.
            if std::fs::metadata(&self.path)?.len() > self.max_bytes {
                database.compact(CompactionMode::Maximum)?;
            }
            Ok(database.close()?)
        });
    }
}

fn checksum(name: &[u8], bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(name), bytes)
}

/// The name is in two tables, and redb gives a large value a power of two of bytes.
fn room(name: &[u8], bytes: &[u8]) -> u64 {
    let size = 2 * name.len() + bytes.len() + 64;
    (if size > 4096 { size.next_power_of_two() } else { size }) as u64
}

/// redb panics on some damage.
fn contain<T>(job: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(job))
        .unwrap_or_else(|_| Err(Error::Corrupted("a page is malformed".into())))
}

fn is_damage(error: &Error) -> bool {
    match error {
        Error::Io(error) => {
            matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof)
        }
        Error::Corrupted(_)
        | Error::UpgradeRequired(_)
        | Error::TableTypeMismatch(_)
        | Error::TableIsMultimap(_)
        | Error::TypeDefinitionChanged(_) => true,
        _ => false,
    }
}

fn to_io(error: Error) -> io::Error {
    match error {
        Error::Io(error) => error,
        other => io::Error::other(other.to_string()),
    }
}
