\* sample *\
Maximize
OBJ: 4 b + 0.5 n + w + 3 x_0_ + 2 x_1_ - y
Subject To
band_l: - x_1_ + y >= -3
band_u: - x_1_ + y <= 5
cap_0__u: b + x_0_ + x_1_ <= 6.5
floor_l: - w + 2.5e-07 x_0_ >= -1e-05
link: 2 f + n = 17
Bounds
 f = 1.5
 0 <= n
 -inf <= w <= -2
 x_0_ <= 4
 y free
Generals
n
Binaries
b
End
