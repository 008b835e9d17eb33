ps_5_0
dcl_globalFlags refactoringAllowed | enableMinimumPrecision
dcl_input_ps linear v0.xyzw {min16f}
dcl_output o0.xyzw {min16f}
dcl_output o1.xyzw {min16f}
mov o0.xyzw {min16f}, v0.xyzw {min16f}
mul o1.xyzw {min16f}, v0.xyzw {min16f}, l(0.500000, 0.500000, 0.500000, 0.500000) {def32 as min16f}
ret
