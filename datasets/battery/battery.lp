Maximize
 + 50 sell_0 - 52 buy_0
 + 50 sell_1 - 52 buy_1
 + 50 sell_2 - 52 buy_2
 + 50 sell_3 - 52 buy_3
 + 50 sell_4 - 52 buy_4
 + 50 sell_5 - 52 buy_5
 + 50 sell_6 - 52 buy_6
 + 50 sell_7 - 52 buy_7
 + 50 sell_8 - 52 buy_8
 + 50 sell_9 - 52 buy_9
 + 50 sell_10 - 52 buy_10
 + 50 sell_11 - 52 buy_11
 + 50 sell_12 - 52 buy_12
 + 50 sell_13 - 52 buy_13
 + 50 sell_14 - 52 buy_14
 + 50 sell_15 - 52 buy_15
 + 50 sell_16 - 52 buy_16
 + 50 sell_17 - 52 buy_17
 + 50 sell_18 - 52 buy_18
 + 50 sell_19 - 52 buy_19
 + 50 sell_20 - 52 buy_20
 + 50 sell_21 - 52 buy_21
 + 50 sell_22 - 52 buy_22
 + 50 sell_23 - 52 buy_23
 + 50 sell_24 - 52 buy_24
 + 50 sell_25 - 52 buy_25
 + 50 sell_26 - 52 buy_26
 + 50 sell_27 - 52 buy_27
 + 50 sell_28 - 52 buy_28
 + 50 sell_29 - 52 buy_29
 + 50 sell_30 - 52 buy_30
 + 50 sell_31 - 52 buy_31
 + 50 sell_32 - 52 buy_32
 + 50 sell_33 - 52 buy_33
 + 50 sell_34 - 52 buy_34
 + 50 sell_35 - 52 buy_35
 + 50 sell_36 - 52 buy_36
 + 50 sell_37 - 52 buy_37
 + 50 sell_38 - 52 buy_38
 + 50 sell_39 - 52 buy_39
 + 50 sell_40 - 52 buy_40
 + 50 sell_41 - 52 buy_41
 + 50 sell_42 - 52 buy_42
 + 50 sell_43 - 52 buy_43
 + 50 sell_44 - 52 buy_44
 + 50 sell_45 - 52 buy_45
 + 50 sell_46 - 52 buy_46
 + 50 sell_47 - 52 buy_47
Subject To
 balance_0: level_0 - 0.95 buy_0 + 1.05 sell_0 = 0
 balance_1: level_1 - level_0 - 0.95 buy_1 + 1.05 sell_1 = 0
 balance_2: level_2 - level_1 - 0.95 buy_2 + 1.05 sell_2 = 0
 balance_3: level_3 - level_2 - 0.95 buy_3 + 1.05 sell_3 = 0
 balance_4: level_4 - level_3 - 0.95 buy_4 + 1.05 sell_4 = 0
 balance_5: level_5 - level_4 - 0.95 buy_5 + 1.05 sell_5 = 0
 balance_6: level_6 - level_5 - 0.95 buy_6 + 1.05 sell_6 = 0
 balance_7: level_7 - level_6 - 0.95 buy_7 + 1.05 sell_7 = 0
 balance_8: level_8 - level_7 - 0.95 buy_8 + 1.05 sell_8 = 0
 balance_9: level_9 - level_8 - 0.95 buy_9 + 1.05 sell_9 = 0
 balance_10: level_10 - level_9 - 0.95 buy_10 + 1.05 sell_10 = 0
 balance_11: level_11 - level_10 - 0.95 buy_11 + 1.05 sell_11 = 0
 balance_12: level_12 - level_11 - 0.95 buy_12 + 1.05 sell_12 = 0
 balance_13: level_13 - level_12 - 0.95 buy_13 + 1.05 sell_13 = 0
 balance_14: level_14 - level_13 - 0.95 buy_14 + 1.05 sell_14 = 0
 balance_15: level_15 - level_14 - 0.95 buy_15 + 1.05 sell_15 = 0
 balance_16: level_16 - level_15 - 0.95 buy_16 + 1.05 sell_16 = 0
 balance_17: level_17 - level_16 - 0.95 buy_17 + 1.05 sell_17 = 0
 balance_18: level_18 - level_17 - 0.95 buy_18 + 1.05 sell_18 = 0
 balance_19: level_19 - level_18 - 0.95 buy_19 + 1.05 sell_19 = 0
 balance_20: level_20 - level_19 - 0.95 buy_20 + 1.05 sell_20 = 0
 balance_21: level_21 - level_20 - 0.95 buy_21 + 1.05 sell_21 = 0
 balance_22: level_22 - level_21 - 0.95 buy_22 + 1.05 sell_22 = 0
 balance_23: level_23 - level_22 - 0.95 buy_23 + 1.05 sell_23 = 0
 balance_24: level_24 - level_23 - 0.95 buy_24 + 1.05 sell_24 = 0
 balance_25: level_25 - level_24 - 0.95 buy_25 + 1.05 sell_25 = 0
 balance_26: level_26 - level_25 - 0.95 buy_26 + 1.05 sell_26 = 0
 balance_27: level_27 - level_26 - 0.95 buy_27 + 1.05 sell_27 = 0
 balance_28: level_28 - level_27 - 0.95 buy_28 + 1.05 sell_28 = 0
 balance_29: level_29 - level_28 - 0.95 buy_29 + 1.05 sell_29 = 0
 balance_30: level_30 - level_29 - 0.95 buy_30 + 1.05 sell_30 = 0
 balance_31: level_31 - level_30 - 0.95 buy_31 + 1.05 sell_31 = 0
 balance_32: level_32 - level_31 - 0.95 buy_32 + 1.05 sell_32 = 0
 balance_33: level_33 - level_32 - 0.95 buy_33 + 1.05 sell_33 = 0
 balance_34: level_34 - level_33 - 0.95 buy_34 + 1.05 sell_34 = 0
 balance_35: level_35 - level_34 - 0.95 buy_35 + 1.05 sell_35 = 0
 balance_36: level_36 - level_35 - 0.95 buy_36 + 1.05 sell_36 = 0
 balance_37: level_37 - level_36 - 0.95 buy_37 + 1.05 sell_37 = 0
 balance_38: level_38 - level_37 - 0.95 buy_38 + 1.05 sell_38 = 0
 balance_39: level_39 - level_38 - 0.95 buy_39 + 1.05 sell_39 = 0
 balance_40: level_40 - level_39 - 0.95 buy_40 + 1.05 sell_40 = 0
 balance_41: level_41 - level_40 - 0.95 buy_41 + 1.05 sell_41 = 0
 balance_42: level_42 - level_41 - 0.95 buy_42 + 1.05 sell_42 = 0
 balance_43: level_43 - level_42 - 0.95 buy_43 + 1.05 sell_43 = 0
 balance_44: level_44 - level_43 - 0.95 buy_44 + 1.05 sell_44 = 0
 balance_45: level_45 - level_44 - 0.95 buy_45 + 1.05 sell_45 = 0
 balance_46: level_46 - level_45 - 0.95 buy_46 + 1.05 sell_46 = 0
 balance_47: level_47 - level_46 - 0.95 buy_47 + 1.05 sell_47 = 0
Bounds
 buy_0 <= 0.5
 buy_1 <= 0.5
 buy_2 <= 0.5
 buy_3 <= 0.5
 buy_4 <= 0.5
 buy_5 <= 0.5
 buy_6 <= 0.5
 buy_7 <= 0.5
 buy_8 <= 0.5
 buy_9 <= 0.5
 buy_10 <= 0.5
 buy_11 <= 0.5
 buy_12 <= 0.5
 buy_13 <= 0.5
 buy_14 <= 0.5
 buy_15 <= 0.5
 buy_16 <= 0.5
 buy_17 <= 0.5
 buy_18 <= 0.5
 buy_19 <= 0.5
 buy_20 <= 0.5
 buy_21 <= 0.5
 buy_22 <= 0.5
 buy_23 <= 0.5
 buy_24 <= 0.5
 buy_25 <= 0.5
 buy_26 <= 0.5
 buy_27 <= 0.5
 buy_28 <= 0.5
 buy_29 <= 0.5
 buy_30 <= 0.5
 buy_31 <= 0.5
 buy_32 <= 0.5
 buy_33 <= 0.5
 buy_34 <= 0.5
 buy_35 <= 0.5
 buy_36 <= 0.5
 buy_37 <= 0.5
 buy_38 <= 0.5
 buy_39 <= 0.5
 buy_40 <= 0.5
 buy_41 <= 0.5
 buy_42 <= 0.5
 buy_43 <= 0.5
 buy_44 <= 0.5
 buy_45 <= 0.5
 buy_46 <= 0.5
 buy_47 <= 0.5
 sell_0 <= 0.5
 sell_1 <= 0.5
 sell_2 <= 0.5
 sell_3 <= 0.5
 sell_4 <= 0.5
 sell_5 <= 0.5
 sell_6 <= 0.5
 sell_7 <= 0.5
 sell_8 <= 0.5
 sell_9 <= 0.5
 sell_10 <= 0.5
 sell_11 <= 0.5
 sell_12 <= 0.5
 sell_13 <= 0.5
 sell_14 <= 0.5
 sell_15 <= 0.5
 sell_16 <= 0.5
 sell_17 <= 0.5
 sell_18 <= 0.5
 sell_19 <= 0.5
 sell_20 <= 0.5
 sell_21 <= 0.5
 sell_22 <= 0.5
 sell_23 <= 0.5
 sell_24 <= 0.5
 sell_25 <= 0.5
 sell_26 <= 0.5
 sell_27 <= 0.5
 sell_28 <= 0.5
 sell_29 <= 0.5
 sell_30 <= 0.5
 sell_31 <= 0.5
 sell_32 <= 0.5
 sell_33 <= 0.5
 sell_34 <= 0.5
 sell_35 <= 0.5
 sell_36 <= 0.5
 sell_37 <= 0.5
 sell_38 <= 0.5
 sell_39 <= 0.5
 sell_40 <= 0.5
 sell_41 <= 0.5
 sell_42 <= 0.5
 sell_43 <= 0.5
 sell_44 <= 0.5
 sell_45 <= 0.5
 sell_46 <= 0.5
 sell_47 <= 0.5
 level_0 <= 2
 level_1 <= 2
 level_2 <= 2
 level_3 <= 2
 level_4 <= 2
 level_5 <= 2
 level_6 <= 2
 level_7 <= 2
 level_8 <= 2
 level_9 <= 2
 level_10 <= 2
 level_11 <= 2
 level_12 <= 2
 level_13 <= 2
 level_14 <= 2
 level_15 <= 2
 level_16 <= 2
 level_17 <= 2
 level_18 <= 2
 level_19 <= 2
 level_20 <= 2
 level_21 <= 2
 level_22 <= 2
 level_23 <= 2
 level_24 <= 2
 level_25 <= 2
 level_26 <= 2
 level_27 <= 2
 level_28 <= 2
 level_29 <= 2
 level_30 <= 2
 level_31 <= 2
 level_32 <= 2
 level_33 <= 2
 level_34 <= 2
 level_35 <= 2
 level_36 <= 2
 level_37 <= 2
 level_38 <= 2
 level_39 <= 2
 level_40 <= 2
 level_41 <= 2
 level_42 <= 2
 level_43 <= 2
 level_44 <= 2
 level_45 <= 2
 level_46 <= 2
 level_47 <= 2
End
