//! Other processes, kills, damage and a full disk.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use super::*;

/// The other process of these tests. It stores a range of shaders, and tells of each flush.
#[test]
#[ignore = "other tests run it"]
fn writer() {
    let Ok(job) = env::var("WAVELIFT_WRITER") else { return };
    let [first, end, folder] = job.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{job}") };
    let cache = open(folder);
    for number in first.parse().unwrap()..end.parse().unwrap() {
        check(&cache, [number]);
        if number % 5 == 4 {
            match cache.flush() {
                Ok(()) => println!("\nstored {number}"),
                Err(error) => println!("\nfailed {:?}", error.kind()),
            }
        }
    }
    assert_eq!(cache.statistics().resets, 0);
}

fn start(mut command: Command, folder: impl AsRef<Path>, numbers: std::ops::Range<u32>) -> Child {
    let job = format!("{} {} {}", numbers.start, numbers.end, folder.as_ref().display());
    command.args(["--ignored", "--exact", "--nocapture", "faults::writer"]);
    command.env("WAVELIFT_WRITER", job).stdout(Stdio::piped()).spawn().unwrap()
}

fn this_program() -> Command {
    Command::new(env::current_exe().unwrap())
}

fn stored(child: &mut Child) -> impl Iterator<Item = u32> {
    let lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    lines.filter_map(|line| line.unwrap().strip_prefix("stored ")?.parse().ok())
}

#[test]
fn two_processes_write_at_once_and_a_third_sees_it_all() {
    let folder = tempfile::tempdir().unwrap();
    let writers = [0..60, 40..100].map(|numbers| start(this_program(), &folder, numbers));
    let cache = open(&folder);
    for writer in writers {
        assert!(writer.wait_with_output().unwrap().status.success());
    }
    check(&cache, 0..100);
    assert_eq!(work(&cache), (0, 0));
}

#[test]
fn a_kill_loses_only_what_was_not_flushed() {
    let folder = tempfile::tempdir().unwrap();
    for round in 0..8 {
        let first = 1000 * round;
        let mut writer = start(this_program(), &folder, first..first + 1000);
        // Every other time, the file is open here too.
        let bystander = (round % 2 == 1).then(|| open(&folder));
        let last = stored(&mut writer).nth(1).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(3) * round);
        writer.kill().unwrap();
        writer.wait().unwrap();

        let cache = bystander.unwrap_or_else(|| open(&folder));
        check(&cache, first..=last);
        assert_eq!((work(&cache), cache.statistics().resets), ((0, 0), 0));
        check(&cache, last..last + 10);
        cache.flush().unwrap();
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_reported_and_spoils_nothing() {
    let folder = tempfile::tempdir().unwrap();
    // A limit on the size of files stands for the disk. It counts blocks of 512 bytes.
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 600; exec \"$@\"", "sh"]);
    limited.arg(env::current_exe().unwrap());
    let output = start(limited, &folder, 0..150).wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stdout).unwrap().contains("failed FileTooLarge"));

    let cache = open(&folder);
    check(&cache, 0..5);
    assert_eq!((work(&cache), cache.statistics().resets), ((0, 0), 0));
    check(&cache, 0..150);
    cache.flush().unwrap();
}

/// Damages a file of 12 shaders in many ways. Each time the modules must be right, and stored anew.
fn survives_damage(is_open: bool) {
    let folder = tempfile::tempdir().unwrap();
    check(&open(&folder), 0..12);
    let clean = fs::read(file(&folder)).unwrap();
    let flipped = |at: usize| [&clean[..at], &[clean[at] ^ 0x41], &clean[at + 1..]].concat();
    let used: Vec<_> = (0..clean.len()).filter(|&at| clean[at] != 0).collect();
    let page_heads = used.iter().filter(|&&at| at % 4096 < 3).step_by(2);
    let places = used.iter().step_by(used.len() / 30).chain(page_heads);
    let wrecks = [clean[..clean.len() / 2].to_vec(), vec![0; clean.len()], b"a note".to_vec()];

    let mut resets = 0;
    for damaged in places.map(|&at| flipped(at)).chain(wrecks) {
        fs::write(file(&folder), &clean).unwrap();
        let opened = is_open.then(|| open(&folder));
        fs::write(file(&folder), damaged).unwrap();
        let cache = opened.unwrap_or_else(|| open(&folder));
        check(&cache, 0..13);
        _ = cache.flush();
        resets += cache.statistics().resets;
        drop(cache);

        check(&open(&folder), 0..13);
        let cache = open(&folder);
        check(&cache, 0..13);
        assert_eq!(work(&cache), (0, 0));
    }
    assert!(resets > 10, "only {resets} kinds of damage were found");
}

#[test]
fn a_file_that_was_damaged_is_rebuilt() {
    survives_damage(false);
}

#[test]
fn damage_to_an_open_file_gives_no_wrong_module() {
    survives_damage(true);
}
