#![no_main]

wavelift_fuzz::fuzz!(CODE);
