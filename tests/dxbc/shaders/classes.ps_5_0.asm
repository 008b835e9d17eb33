ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer CB0[1], immediateIndexed
dcl_constantbuffer CB1[3], immediateIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_function_body fb0
dcl_function_body fb1
dcl_function_body fb2
dcl_function_body fb3
dcl_function_body fb4
dcl_function_body fb5
dcl_function_table ft0 = {fb0}
dcl_function_table ft1 = {fb1}
dcl_function_table ft2 = {fb2}
dcl_function_table ft3 = {fb3}
dcl_function_table ft4 = {fb4}
dcl_function_table ft5 = {fb5}
dcl_interface fp0[1][1] = {ft0, ft1, ft2}
dcl_interface_dynamicindexed fp1[2][1] = {ft3, ft4, ft5}
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_temps 3
fcall fp0[0][0]
mov o0.xyzw, r0.xyzw
mov r0.x, cb1[2].x
fcall fp1[r0.x + 0][0]
mov o1.xyzw, r1.xyzw
ret
label fb0
mov r1.xy, this[0].zwzz
sample_l_indexable(texture2d)(float,float,float,float) r1.xyzw, l(0.500000, 0.500000, 0.000000, 0.000000), t[r1.x + 0].xyzw, s[r1.y + 0], l(0.000000)
mov r2.xy, this[0].yxyy
mul r0.xyzw, r1.xyzw, cb[r2.y + 0][r2.x + 0].xyzw
ret
label fb1
mov r1.xy, this[0].yxyy
mov r0.xyzw, cb[r1.y + 0][r1.x + 0].xyzw
ret
label fb2
mov r0.xyzw, l(0,0,0,0)
ret
label fb3
mov r0.yz, this[r0.x + 1].zzwz
sample_l_indexable(texture2d)(float,float,float,float) r2.xyzw, l(0.500000, 0.500000, 0.000000, 0.000000), t[r0.y + 0].xyzw, s[r0.z + 0], l(0.000000)
mov r0.yz, this[r0.x + 1].yyxy
mul r1.xyzw, r2.xyzw, cb[r0.z + 0][r0.y + 0].xyzw
ret
label fb4
mov r0.y, this[r0.x + 1].y
mov r0.x, this[r0.x + 1].x
mov r1.xyzw, cb[r0.x + 0][r0.y + 0].xyzw
ret
label fb5
mov r1.xyzw, l(0,0,0,0)
ret
