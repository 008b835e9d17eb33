use std::time::Duration;

use ash::vk;

use super::{Device, Error, Settings, Validation, testing};
use crate::Target;
use crate::back::spirv::tests::{compile, parse};
use crate::exec::{Bound, Dispatch};

fn dispatch() -> Dispatch {
    Dispatch {
        groups: [1; 3],
        arena: vec![0; 4],
        push_constants: vec![0; 2],
        bindings: vec![Bound::Buffer(0..4); 2],
        ..Dispatch::default()
    }
}

fn open(settings: Settings) -> Option<Device> {
    Device::open(&settings).inspect_err(|error| testing::skip(error)).ok()
}

#[test]
fn an_error_of_the_validation_layer_fails_the_run() {
    let settings = Settings { validation: Validation::Required, ..Settings::default() };
    let Some(device) = open(settings) else { return };
    let module = compile(&parse("store[buffer0] true, 0, 7"), device.target()).unwrap();
    let (mut broken, mut dispatch) = (module.clone(), dispatch());
    // The bound on its ids.
    broken.spirv[3] = 2;
    let error = device.run(&broken, &mut dispatch).unwrap_err();
    assert!(
        matches!(&error, Error::Validation(errors) if errors[0].contains("spirv-val")),
        "{error}"
    );
    assert_eq!(dispatch.arena[0], 0);

    device.run(&module, &mut dispatch).unwrap();
    assert_eq!(dispatch.arena[0], 7);
}

#[test]
fn a_device_that_is_not_there_is_named() {
    let Some(device) = testing::device() else { return };
    let refusal = |settings| Device::open(&settings).err().unwrap().to_string();
    let error = refusal(Settings { name: Some("Abacus".into()), ..Settings::default() });
    assert!(error.contains("`Abacus`") && error.contains(device.name()), "{error}");
    let error = refusal(Settings { subgroup_size: Some(256), ..Settings::default() });
    assert!(error.contains("not 256"), "{error}");
}

#[test]
fn a_dispatch_that_does_not_fit_is_refused() {
    let Some(device) = testing::device() else { return };
    let module = compile(&parse(""), device.target()).unwrap();
    for mut dispatch in [
        Dispatch { groups: [1, u32::MAX, 1], ..dispatch() },
        Dispatch { bindings: Vec::new(), ..dispatch() },
        Dispatch { arena: vec![0; 3], ..dispatch() },
        Dispatch { pointers: vec![3], ..dispatch() },
    ] {
        assert!(matches!(device.run(&module, &mut dispatch), Err(Error::Dispatch(_))));
    }
}

#[test]
fn a_dispatch_that_takes_too_long_is_given_up() {
    let Some(device) = open(Settings { timeout: Duration::ZERO, ..Settings::default() }) else {
        return;
    };
    let module = compile(&parse(""), device.target()).unwrap();
    // The queue is held up by a semaphore, so the outcome does not depend on time.
    let mut kind =
        vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
    // SAFETY: here and below, nothing else uses the device.
    let gate = [unsafe { device.raw.create_semaphore(&info, None) }.unwrap()];
    let mut value = vk::TimelineSemaphoreSubmitInfo::default().wait_semaphore_values(&[1]);
    let wait = vk::SubmitInfo::default()
        .wait_semaphores(&gate)
        .wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS])
        .push_next(&mut value);
    let queue = device.queue.lock().unwrap().unwrap();
    unsafe { device.raw.queue_submit(queue, &[wait], vk::Fence::null()) }.unwrap();

    let results = [(); 2].map(|()| device.run(&module, &mut dispatch()));
    let release = vk::SemaphoreSignalInfo::default().semaphore(gate[0]).value(1);
    unsafe { device.raw.signal_semaphore(&release).and(device.raw.device_wait_idle()) }.unwrap();
    assert!(matches!(results, [Err(Error::Timeout(_)), Err(Error::Busy)]), "{results:?}");
}

#[test]
fn the_named_target_is_lavapipe() {
    let Some(device) = open(Settings { name: Some("llvmpipe".into()), ..Settings::default() })
    else {
        return;
    };
    let subgroup_size = device.target().subgroup_size;
    assert_eq!(*device.target(), Target { subgroup_size, ..Target::named("lavapipe").unwrap() });
}
