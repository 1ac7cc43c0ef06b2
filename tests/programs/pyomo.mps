* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME unknown
OBJSENSE
 MAX
ROWS
 N  gain
 L  c_u_c(0)_
 G  r_l_c(1)_
 L  r_u_c(1)_
 E  c_e_c(2)_
 G  c_l_c(3)_
 E  c_e_ONE_VAR_CONSTANT
COLUMNS
     v(0) gain 3
     v(0) c_u_c(0)_ 1
     v(0) c_l_c(3)_ 2.4999999999999999e-07
     v(1) gain 2
     v(1) c_u_c(0)_ 1
     v(1) r_l_c(1)_ -1
     v(1) r_u_c(1)_ -1
     v(2) gain -1
     v(2) r_l_c(1)_ 1
     v(2) r_u_c(1)_ 1
     v(3) gain 0.5
     v(3) c_e_c(2)_ 1
     v(4) gain 4
     v(4) c_u_c(0)_ 1
     v(5) gain 1
     v(5) c_l_c(3)_ -1
     v(6) c_e_c(2)_ 2
     ONE_VAR_CONSTANT gain 7
     ONE_VAR_CONSTANT c_e_ONE_VAR_CONSTANT 1
RHS
     RHS c_u_c(0)_ 6.5
     RHS r_l_c(1)_ -3
     RHS r_u_c(1)_ 5
     RHS c_e_c(2)_ 17
     RHS c_l_c(3)_ -1.0000000000000001e-05
     RHS c_e_ONE_VAR_CONSTANT 1
BOUNDS
 LO BOUND v(0) 0
 UP BOUND v(0) 4
 LO BOUND v(1) 0
 FR BOUND v(2)
 LI BOUND v(3) 0
 UI BOUND v(3) 10E20
 LI BOUND v(4) 0
 UI BOUND v(4) 1
 MI BOUND v(5)
 UP BOUND v(5) -2
 LO BOUND v(6) 1.5
 UP BOUND v(6) 1.5
ENDATA
