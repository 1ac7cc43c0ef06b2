\* Source Pyomo model name=unknown *\

max 
gain:
+7 ONE_VAR_CONSTANT
+3 v(0)
+2 v(1)
-1 v(2)
+0.5 v(3)
+4 v(4)
+1 v(5)

s.t.

c_u_c(0)_:
+1 v(0)
+1 v(1)
+1 v(4)
<= 6.5

r_l_c(1)_:
-1 v(1)
+1 v(2)
>= -3

r_u_c(1)_:
-1 v(1)
+1 v(2)
<= 5

c_e_c(2)_:
+1 v(3)
+2 v(6)
= 17

c_l_c(3)_:
+2.5e-07 v(0)
-1 v(5)
>= -1e-05

bounds
   1 <= ONE_VAR_CONSTANT <= 1
   0 <= v(0) <= 4
   0 <= v(1) <= +inf
   -inf <= v(2) <= +inf
   0 <= v(3) <= +inf
   0 <= v(4) <= 1
   -inf <= v(5) <= -2
   1.5 <= v(6) <= 1.5
general
  v(3)
  v(4)
end
