//! Moves values across the boundary. A name that is passed here is the argument's, for errors.

use std::any::Any;
use std::ffi::{CStr, CString, c_char};
use std::{mem, ptr, slice};

use crate::error::{Result, guard, invalid};

/// A C struct that starts with its `size: usize`, and is valid when it is all zeros.
pub unsafe trait Growable: Sized {
    /// Its size in the first release that had it. State it when the struct first grows.
    const FIRST_SIZE: usize = size_of::<Self>();

    fn empty() -> Self {
        let mut empty: Self = unsafe { mem::zeroed() };
        unsafe { (&raw mut empty).cast::<usize>().write(size_of::<Self>()) };
        empty
    }
}

pub unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| invalid(format!("`{name}` is NULL")))
}

pub unsafe fn borrow_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    pointer.as_mut().ok_or_else(|| invalid(format!("`{name}` is NULL")))
}

/// Writes a result, where there may be no value yet.
pub unsafe fn put<T>(out: *mut T, name: &str, value: T) -> Result {
    borrow_mut(out.cast::<mem::MaybeUninit<T>>(), name)?.write(value);
    Ok(())
}

pub unsafe fn items<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if first.is_null() || !first.is_aligned() {
        return Err(invalid(format!("`{name}` is NULL or misaligned")));
    }
    Ok(slice::from_raw_parts(first, count))
}

pub unsafe fn text<'a>(first: *const c_char, name: &str) -> Result<&'a str> {
    borrow(first, name)?;
    CStr::from_ptr(first).to_str().map_err(|_| invalid(format!("`{name}` is not UTF-8")))
}

/// Writes as many values as there is room for, and says how many there are.
pub unsafe fn fill<T>(out: *mut T, capacity: usize, values: impl Iterator<Item = T>) -> usize {
    let room = if out.is_null() { 0 } else { capacity };
    values.fold(0, |at, value| {
        if at < room {
            out.add(at).write(value);
        }
        at + 1
    })
}

unsafe fn stated_size<T: Growable>(pointer: *const T, name: &str) -> Result<usize> {
    match *borrow(pointer.cast::<usize>(), name)? {
        size if (T::FIRST_SIZE..1 << 16).contains(&size) => Ok(size),
        size => Err(invalid(format!("`{name}->size` is {size}: set it to the struct's sizeof"))),
    }
}

/// Copies a caller's struct, which may come from an earlier or a later header.
pub unsafe fn read<T: Growable>(pointer: *const T, name: &str) -> Result<T> {
    let (size, bytes) = (stated_size(pointer, name)?, pointer.cast::<u8>());
    if (size_of::<T>()..size).any(|at| *bytes.add(at) != 0) {
        return Err(invalid(format!("`{name}` sets a field that this release does not have")));
    }
    let mut value = T::empty();
    bytes.copy_to_nonoverlapping((&raw mut value).cast(), size.min(size_of::<T>()));
    Ok(value)
}

pub unsafe fn read_optional<T: Growable>(pointer: *const T, name: &str) -> Result<Option<T>> {
    (!pointer.is_null()).then(|| read(pointer, name)).transpose()
}

/// Reads an array, whose first element's size is its stride.
pub unsafe fn read_all<T: Growable, R>(
    first: *const T,
    count: usize,
    name: &str,
    convert: impl Fn(T) -> Result<R>,
) -> Result<Vec<R>> {
    let element = |at| read(first.byte_add(at * stated_size(first, name)?), name);
    (0..count).map(|at| convert(element(at)?)).collect()
}

/// Fills a caller's struct. Fields that this release lacks become zero.
pub unsafe fn write<T: Growable>(out: *mut T, name: &str, value: &T) -> Result {
    let size = stated_size(out, name)?;
    out.cast::<u8>().write_bytes(0, size);
    out.cast::<u8>()
        .copy_from_nonoverlapping(ptr::from_ref(value).cast(), size.min(size_of::<T>()));
    out.cast::<usize>().write(size);
    Ok(())
}

/// Gives the caller a new object, or NULL after a failure.
pub unsafe fn give<T>(out: *mut *mut T, name: &str, make: impl FnOnce() -> Result<T>) -> Result {
    put(out, name, ptr::null_mut())?;
    put(out, name, Box::into_raw(Box::new(make()?)))
}

pub unsafe fn free<T>(object: *mut T) {
    if !object.is_null() {
        guard(|| {
            drop(Box::from_raw(object));
            Ok(())
        });
    }
}

/// A C struct, followed by all that its pointers lead to.
#[repr(C)]
pub struct Owned<T> {
    pub view: T,
    _arena: Arena,
}

impl<T> Owned<T> {
    pub fn new(make: impl FnOnce(&mut Arena) -> T) -> Self {
        let mut arena = Arena::default();
        Self { view: make(&mut arena), _arena: arena }
    }
}

#[derive(Default)]
pub struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    pub fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }

    pub fn text(&mut self, text: &str) -> *const c_char {
        let text = CString::new(text.replace('\0', " ")).unwrap_or_default();
        self.keep(text.into_bytes_with_nul()).cast()
    }

    /// An array of pointers, whose stride stays the same when the struct grows.
    pub fn list<R, T: 'static>(
        &mut self,
        items: impl IntoIterator<Item = R>,
        mut convert: impl FnMut(R, &mut Self) -> T,
    ) -> *const *const T {
        let items: Vec<_> = items.into_iter().map(|item| convert(item, self)).collect();
        let pointers = items.iter().map(ptr::from_ref).collect();
        self.keep(items);
        self.keep(pointers)
    }
}
