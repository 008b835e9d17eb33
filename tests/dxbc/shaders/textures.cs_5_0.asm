cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer CB0[1], immediateIndexed
dcl_sampler s0, mode_comparison
dcl_sampler s1, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2dms(0) (float,float,float,float) t1
dcl_resource_buffer (sint,sint,sint,sint) t2
dcl_resource_raw t3
dcl_resource_structured t4, 4
dcl_resource_texturecube (float,float,float,float) t5
dcl_resource_texture3d (float,float,float,float) t6
dcl_resource_texture1darray (float,float,float,float) t7
dcl_resource_texture2d (float,float,float,float) t8
dcl_uav_structured u0, 16
dcl_uav_typed_texture2d (sint,sint,sint,sint) u1
dcl_uav_typed_buffer (uint,uint,uint,uint) u2
dcl_temps 5
dcl_thread_group 1, 1, 1
gather4_c_indexable(texture2d)(float,float,float,float) r0.xyzw, l(0.250000, 0.250000, 0.000000, 0.000000), t0.xyzw, s0.x, l(0.150000)
store_structured u0.xyzw, l(0), l(0), r0.xyzw
gather4_po_indexable(texture2d)(float,float,float,float) r0.xyzw, l(0x3e800000, 0x3e800000, 0, 0), cb0[0].xyxx, t8.xyzw, s1.x
store_structured u0.xyzw, l(1), l(0), r0.xyzw
gather4_po_c_indexable(texture2d)(float,float,float,float) r0.xyzw, l(0x3e800000, 0x3e800000, 0, 0), cb0[0].xyxx, t0.xyzw, s0.x, l(0x3f0ccccd)
store_structured u0.xyzw, l(2), l(0), r0.xyzw
gather4_s_aoffimmi_indexable(0,1,0)(texture2d)(float,float,float,float) r0.xyzw, r1.x, l(0.250000, 0.250000, 0.000000, 0.000000), t8.xyzw, s1.x
store_structured u0.xyzw, l(3), l(0), r0.xyzw
check_access_fully_mapped r0.x, r1.x
gather4_c_s_indexable(texture2d)(float,float,float,float) r1.xyzw, r2.x, l(0.250000, 0.250000, 0.000000, 0.000000), t0.xyzw, s0.x, l(0.450000)
store_structured u0.xyzw, l(4), l(0), r1.xyzw
check_access_fully_mapped r0.y, r2.x
movc r0.xy, r0.xyxx, l(1,1,0,0), l(0,0,0,0)
iadd r0.x, r0.y, r0.x
gather4_po_s_indexable(texture2d)(float,float,float,float) r1.xyzw, r2.x, l(0x3e800000, 0x3e800000, 0, 0), cb0[0].yxyy, t8.xyzw, s1.x
store_structured u0.xyzw, l(5), l(0), r1.xyzw
check_access_fully_mapped r0.y, r2.x
movc r0.y, r0.y, l(1), l(0)
iadd r0.x, r0.y, r0.x
gather4_po_c_s_indexable(texture2d)(float,float,float,float) r1.xyzw, r2.x, l(0x3e800000, 0x3e800000, 0, 0), cb0[0].xyxx, t0.xyzw, s0.x, l(0x3e800000)
store_structured u0.xyzw, l(6), l(0), r1.xyzw
check_access_fully_mapped r0.y, r2.x
movc r0.y, r0.y, l(1), l(0)
iadd r0.x, r0.y, r0.x
sample_c_lz_indexable(texture2d)(float,float,float,float) r1.x, l(0.375000, 0.125000, 0.000000, 0.000000), t0.xxxx, s0, l(0.050000)
sample_c_lz_s_indexable(texture2d)(float,float,float,float) r2.x, r3.x, l(0.375000, 0.125000, 0.000000, 0.000000), t0.xxxx, s0, l(0.150000)
mov r1.y, r2.x
check_access_fully_mapped r0.y, r3.x
movc r0.y, r0.y, l(1), l(0)
iadd r0.x, r0.y, r0.x
sample_l_s_aoffimmi_indexable(1,0,0)(texture2d)(float,float,float,float) r2.x, r3.x, l(0.375000, 0.375000, 0.000000, 0.000000), t8.xyzw, s1, l(0.000000)
mov r1.z, r2.x
check_access_fully_mapped r0.y, r3.x
movc r0.y, r0.y, l(1), l(0)
iadd r0.x, r0.y, r0.x
ld_s_indexable(texture2d)(float,float,float,float) r2.x, r3.x, l(3, 0, 0, 0), t8.xyzw
mov r1.w, r2.x
check_access_fully_mapped r0.y, r3.x
movc r0.y, r0.y, l(1), l(0)
iadd r0.x, r0.y, r0.x
store_structured u0.xyzw, l(7), l(0), r1.xyzw
ldms_indexable(texture2dms)(float,float,float,float) r1.x, l(0, 0, 0, 0), t1.xyzw, cb0[0].z
sampleinfo r1.z, t1.x
mov r1.w, l(0)
ldms_s_indexable(texture2dms)(float,float,float,float) r2.x, r3.x, l(0, 0, 0, 0), t1.xyzw, l(3)
mov r1.y, r2.x
check_access_fully_mapped r0.y, r3.x
movc r0.y, r0.y, l(1), l(0)
iadd r0.x, r0.y, r0.x
store_structured u0.xyzw, l(8), l(0), r1.xyzw
samplepos r1.xy, t1.xyxx, cb0[0].z
iadd r0.yz, cb0[0].zzzz, l(0, 3, 1, 0)
samplepos r1.zw, t1.xxxy, r0.y
store_structured u0.xyzw, l(9), l(0), r1.xyzw
ld_uav_typed_s_indexable(buffer)(uint,uint,uint,uint) r1.x, r2.x, l(0), u2.wxxx
utof r1.w, r1.x
check_access_fully_mapped r0.y, r2.x
ld_raw_s_indexable(raw_buffer)(mixed,mixed,mixed,mixed) r2.x, r3.x, l(4), t3.xxxx
utof r1.y, r2.x
check_access_fully_mapped r0.w, r3.x
movc r0.yw, r0.yyyw, l(0,1,0,1), l(0,0,0,0)
ld_structured_s_indexable(structured_buffer, stride=4)(mixed,mixed,mixed,mixed) r2.x, r3.x, l(1), l(0), t4.xxxx
utof r1.z, r2.x
check_access_fully_mapped r2.x, r3.x
ld_s_indexable(buffer)(sint,sint,sint,sint) r3.x, r4.x, l(1, 1, 1, 1), t2.xyzw
itof r1.x, r3.x
check_access_fully_mapped r2.y, r4.x
movc r2.xy, r2.xyxx, l(1,1,0,0), l(0,0,0,0)
iadd r0.x, r0.x, r2.y
iadd r0.x, r0.w, r0.x
iadd r0.x, r2.x, r0.x
iadd r0.x, r0.y, r0.x
utof r2.x, r0.x
store_structured u0.xyzw, l(10), l(0), r1.xyzw
mov r1.x, l(0)
mov r1.z, cb0[0].z
ld_indexable(texture3d)(float,float,float,float) r1.y, r1.xxzx, t6.yxzw
sample_l_indexable(texturecube)(float,float,float,float) r1.x, l(0.000000, -1.000000, 0.000000, 0.000000), t5.xyzw, s1, l(0.000000)
sample_l_indexable(texture1darray)(float,float,float,float) r1.z, l(0.750000, 1.000000, 0.000000, 0.000000), t7.yzxw, s1, l(0.000000)
ld_indexable(texture1darray)(float,float,float,float) r1.w, l(0, 2, 0, 0), t7.yzwx
store_structured u0.xyzw, l(11), l(0), r1.xyzw
imm_atomic_imin r1.x, u1, l(1, 0, 0, 0), l(-7)
atomic_iadd u2, l(1), l(5)
atomic_iadd u2, r0.z, l(5)
itof r2.y, r1.x
mov r2.zw, l(0,0,0,0)
store_structured u0.xyzw, l(12), l(0), r2.xyzw
ret
