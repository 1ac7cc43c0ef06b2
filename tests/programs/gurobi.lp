\ Model sample
\ LP format - for model browsing. Use MPS format to capture full model detail.
Maximize
  3 x[0] + 2 x[1] - y + 0.5 n + 4 b + w + 7 Constant
Subject To
 cap[0]: x[0] + x[1] + b <= 6.5
 band: - x[1] + y + Rgband = 5
 link: n + 2 f = 17
 floor: 2.5e-07 x[0] - w >= -1e-05
Bounds
\ Note: variable lower bounds are 0 unless specified otherwise
 x[0] <= 4
 y free
 b <= 1
 -infinity <= w <= -2
 f = 1.5
 Rgband <= 8
 Constant = 1
Generals
 n b
End
