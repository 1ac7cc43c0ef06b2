Minimize
 + 7 direct_0 + 2 onward_0 + 40 short_0 + 2 spare_0
 + 11 direct_1 + 1 onward_1 + 40 short_1 + 2 spare_1
 + 4 direct_2 + 2 onward_2 + 40 short_2 + 2 spare_2
 + 5 direct_3 + 1 onward_3 + 40 short_3 + 2 spare_3
 + 10 direct_4 + 1 onward_4 + 40 short_4 + 2 spare_4
 + 11 direct_5 + 3 onward_5 + 40 short_5 + 2 spare_5
 + 6 direct_6 + 2 onward_6 + 40 short_6 + 2 spare_6
 + 9 direct_7 + 1 onward_7 + 40 short_7 + 2 spare_7
Subject To
 need_0: direct_0 + onward_7 - onward_0 + short_0 - spare_0 = 50
 need_1: direct_1 + onward_0 - onward_1 + short_1 - spare_1 = 50
 need_2: direct_2 + onward_1 - onward_2 + short_2 - spare_2 = 50
 need_3: direct_3 + onward_2 - onward_3 + short_3 - spare_3 = 50
 need_4: direct_4 + onward_3 - onward_4 + short_4 - spare_4 = 50
 need_5: direct_5 + onward_4 - onward_5 + short_5 - spare_5 = 50
 need_6: direct_6 + onward_5 - onward_6 + short_6 - spare_6 = 50
 need_7: direct_7 + onward_6 - onward_7 + short_7 - spare_7 = 50
Bounds
 direct_0 <= 90
 onward_0 <= 30
 direct_1 <= 90
 onward_1 <= 30
 direct_2 <= 90
 onward_2 <= 30
 direct_3 <= 90
 onward_3 <= 30
 direct_4 <= 90
 onward_4 <= 30
 direct_5 <= 90
 onward_5 <= 30
 direct_6 <= 90
 onward_6 <= 30
 direct_7 <= 90
 onward_7 <= 30
End
