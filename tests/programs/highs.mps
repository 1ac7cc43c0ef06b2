NAME        
OBJSENSE
  MAX
ROWS
 N  Obj     
 L  cap[0]  
 L  band    
 E  link    
 G  floor   
COLUMNS
    x[0]      Obj       3
    x[0]      cap[0]    1
    x[0]      floor     2.4999999999999999e-07
    x[1]      Obj       2
    x[1]      cap[0]    1
    x[1]      band      -1
    y         Obj       -1
    y         band      1
    MARK0000  'MARKER'                 'INTORG'
    n         Obj       0.5
    n         link      1
    b         Obj       4
    b         cap[0]    1
    MARK0001  'MARKER'                 'INTEND'
    w         Obj       1
    w         floor     -1
    f         link      2
RHS
    RHS_V     Obj       -7
    RHS_V     cap[0]    6.5
    RHS_V     band      5
    RHS_V     link      17
    RHS_V     floor     -1.0000000000000001e-05
RANGES
    RANGE     band      8
BOUNDS
 UP BOUND     x[0]      4
 FR BOUND     y       
 LI BOUND     n         0
 BV BOUND     b       
 MI BOUND     w       
 UP BOUND     w         -2
 FX BOUND     f         1.5
ENDATA
