//! Named entries, which a thread writes behind the caller's back: a commit waits for the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::file::{Batch, File};

pub struct Store {
    shared: Arc<Shared>,
    /// The thread ends when its bell is dropped.
    writer: Option<(SyncSender<()>, JoinHandle<()>)>,
}

struct Shared {
    file: File,
    queue: Mutex<Queue>,
    /// Held while a batch is written.
    turn: Mutex<()>,
}

#[derive(Default)]
struct Queue {
    waiting: Batch,
    /// Readers find an entry here until the file has it.
    being_written: Arc<Batch>,
    clock: u64,
    /// Nothing is written after a failure, until `flush` has told of it.
    failure: Option<io::Error>,
}

impl Store {
    pub fn open(folder: &Path, max_bytes: u64) -> io::Result<Self> {
        let file = File::open(folder, max_bytes)?;
        let shared = Arc::new(Shared { file, queue: <_>::default(), turn: <_>::default() });
        let ((bell, rings), writer) = (sync_channel(1), Arc::clone(&shared));
        let thread = thread::Builder::new().name("wavelift cache".into());
        let thread = thread.spawn(move || rings.iter().for_each(|()| writer.write()))?;
        Ok(Self { shared, writer: Some((bell, thread)) })
    }

    /// The entries whose names start with `prefix`.
    pub fn find(&self, prefix: &[u8]) -> BTreeMap<Vec<u8>, Arc<[u8]>> {
        self.collect(prefix, |bytes| bytes.into()).collect()
    }

    /// Just their names.
    pub fn names(&self, prefix: &[u8]) -> BTreeSet<Vec<u8>> {
        self.collect(prefix, |_| ()).map(|(name, ())| name).collect()
    }

    pub fn get(&self, name: &[u8]) -> Option<Arc<[u8]>> {
        self.find(name).remove(name)
    }

    fn collect<T, F: Fn(&[u8]) -> T>(
        &self,
        prefix: &[u8],
        take: F,
    ) -> impl Iterator<Item = (Vec<u8>, T)> + use<T, F> {
        let mut found = BTreeMap::new();
        let mut add = |name: &[u8], bytes: Option<&[u8]>| {
            found.entry(name.to_vec()).or_insert_with(|| bytes.map(&take));
        };
        let queue = self.shared.queue();
        for batch in [&queue.waiting, &queue.being_written] {
            let entries = batch.entries.range(prefix.to_vec()..);
            let entries = entries.take_while(|(name, _)| name.starts_with(prefix));
            entries.for_each(|(name, bytes)| add(name, bytes.as_deref()));
        }
        drop(queue);
        self.shared.file.scan(prefix, |name, bytes| add(name, Some(bytes)));
        found.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// Adds an entry, or without bytes removes it.
    pub fn set(&self, name: &[u8], bytes: Option<Vec<u8>>) {
        let mut queue = self.shared.queue();
        if queue.failure.is_none() {
            queue.waiting.entries.insert(name.to_vec(), bytes.map(Arc::from));
            queue.touch(name);
            self.writer.iter().for_each(|(bell, _)| _ = bell.try_send(()));
        }
    }

    /// Makes an entry the last to go. That is written with the next change.
    pub fn touch(&self, name: &[u8]) {
        self.shared.queue().touch(name);
    }

    pub fn flush(&self) -> io::Result<()> {
        let reopened = self.shared.file.ensure_open();
        self.shared.write();
        self.shared.queue().failure.take().map_or(reopened, Err)
    }

    pub fn resets(&self) -> u64 {
        self.shared.file.resets()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some((bell, thread)) = self.writer.take() {
            drop(bell);
            _ = thread.join();
        }
        self.shared.write();
    }
}

impl Queue {
    fn touch(&mut self, name: &[u8]) {
        self.clock += 1;
        self.waiting.uses.insert(name.to_vec(), self.clock);
    }
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) {
        let _turn = self.turn.lock();
        let mut queue = self.queue();
        let batch = Arc::new(std::mem::take(&mut queue.waiting));
        if batch.uses.is_empty() || queue.failure.is_some() {
            return;
        }
        (queue.being_written, queue.clock) = (Arc::clone(&batch), 0);
        drop(queue);
        let failure = self.file.write(&batch).err();
        let mut queue = self.queue();
        (queue.being_written, queue.failure) = (<_>::default(), failure);
    }
}
