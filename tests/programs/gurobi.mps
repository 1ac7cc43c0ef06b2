NAME sample
OBJSENSE MAX
ROWS
 N  OBJ
 L  cap[0]  
 E  band    
 E  link    
 G  floor   
COLUMNS
    x[0]      OBJ       3
    x[0]      cap[0]    1
    x[0]      floor     2.5e-07
    x[1]      OBJ       2
    x[1]      cap[0]    1
    x[1]      band      -1
    y         OBJ       -1
    y         band      1
    MARKER    'MARKER'                 'INTORG'
    n         OBJ       0.5
    n         link      1
    b         OBJ       4
    b         cap[0]    1
    MARKER    'MARKER'                 'INTEND'
    w         OBJ       1
    w         floor     -1
    f         link      2
    Rgband    band      1
RHS
    RHS1      OBJ       -7
    RHS1      cap[0]    6.5
    RHS1      band      5
    RHS1      link      17
    RHS1      floor     -1e-05
BOUNDS
* Note: variable lower bounds are 0 unless specified otherwise
 UP BND1      x[0]      4
 FR BND1      y       
 LI BND1      n         0
 UP BND1      b         1
 MI BND1      w       
 UP BND1      w         -2
 FX BND1      f         1.5
 UP BND1      Rgband    8
ENDATA
