\ File written by HiGHS .lp file handler
max
 obj: +3 c0 +2 c1 -1 c2 +0.5 c3 +4 c4 +1 c5  +7
st
 r0: +1 c0 +1 c1 +1 c4 <= +6.5
 r1lo: -1 c1 +1 c2 >= -3
 r1up: -1 c1 +1 c2 <= +5
 r2: +1 c3 +2 c6 = +17
 r3: +2.4999999999999999e-07 c0 -1 c5 >= -1.0000000000000001e-05
bounds
 c0 <= 4
 c2 free
 c4 <= 1
 -inf <= c5 <= -2
 c6 = 1.5
bin
 c4
gen
 c3
semi
end
