ps_5_1
dcl_globalFlags refactoringAllowed
dcl_resource_texture2d (uint,uint,uint,uint) T0[2:*], space=1
dcl_uav_typed_texture2d_rov (uint,uint,uint,uint) U0[0:0], space=0
dcl_input_ps_siv linear noperspective v0.xy, position
dcl_input_ps_sgv constant v1.x, primitive_id
dcl_temps 2
ftou r0.xyzw, v0.xyyy
ld_uav_typed r1.x, r0.xwww, U0[0].xyzw
mov r1.y, v1.x
ld r1.y, l(0, 0, 0, 0), T0[r1.y + 2].yxzw { nonuniform }
imad r1.x, r1.x, l(10), r1.y
store_uav_typed U0[0].xyzw, r0.xyzw, r1.xxxx
ret
