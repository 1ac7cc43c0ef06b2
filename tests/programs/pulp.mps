*SENSE:Maximize
NAME          sample
ROWS
 N  OBJ
 L  cap_0__u
 G  band_l
 L  band_u
 E  link
 G  floor_l
COLUMNS
    MARK      'MARKER'                 'INTORG'
    b         cap_0__u   1.000000000000e+00
    b         OBJ        4.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    f         link       2.000000000000e+00
    MARK      'MARKER'                 'INTORG'
    n         link       1.000000000000e+00
    n         OBJ        5.000000000000e-01
    MARK      'MARKER'                 'INTEND'
    w         floor_l   -1.000000000000e+00
    w         OBJ        1.000000000000e+00
    x_0_      cap_0__u   1.000000000000e+00
    x_0_      floor_l    2.500000000000e-07
    x_0_      OBJ        3.000000000000e+00
    x_1_      cap_0__u   1.000000000000e+00
    x_1_      band_l    -1.000000000000e+00
    x_1_      band_u    -1.000000000000e+00
    x_1_      OBJ        2.000000000000e+00
    y         band_l     1.000000000000e+00
    y         band_u     1.000000000000e+00
    y         OBJ       -1.000000000000e+00
RHS
    RHS       cap_0__u   6.500000000000e+00
    RHS       band_l    -3.000000000000e+00
    RHS       band_u     5.000000000000e+00
    RHS       link       1.700000000000e+01
    RHS       floor_l   -1.000000000000e-05
BOUNDS
 BV BND       b       
 FX BND       f          1.500000000000e+00
 LO BND       n          0.000000000000e+00
 MI BND       w       
 UP BND       w         -2.000000000000e+00
 UP BND       x_0_       4.000000000000e+00
 FR BND       y       
ENDATA
