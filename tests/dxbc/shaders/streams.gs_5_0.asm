gs_5_0
dcl_globalFlags refactoringAllowed
dcl_input v[1][0].xyzw
dcl_temps 1
dcl_inputprimitive point
dcl_stream m0
dcl_outputtopology pointlist
dcl_output_siv o0.xyzw, position
dcl_output o1.xyz
dcl_stream m1
dcl_outputtopology pointlist
dcl_output o0.xy
dcl_maxout 3
mov o0.xyzw, l(0,0,0,1.000000)
mov o1.xyz, v[0][0].xyzx
emit_stream m0
ftou r0.x, v[0][0].w
mov o0.x, r0.x
ishl r0.x, r0.x, l(1)
mov o0.y, l(5)
emit_stream m1
mov r0.y, l(10)
mov o0.xy, r0.xyxx
emit_stream m1
ret
