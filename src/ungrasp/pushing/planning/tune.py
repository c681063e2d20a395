T = {
    "t0": 0.15,
    "t1": 0.5,
    "t2": 0.7,
    "t3": 8.0,
    "t4": 1.5,
    "t5": 0.6,
    "t6": 1.0,
    "cone": 1.0,
    "need": 1.0,
    "absorb": 0.15,
    "base": 0.25,
    "lands": 0.8,
    "rough": 0.03,
    "cap": 0.3,
    "skew": 0.6,
    "s1": 1.5,
    "s2": 4.0,
    "drift": 1.0,
    "fix": 1.0,
    "left": 2.0,
    "blur": 0.05,
}
T.update(g0=.35,sb=.07,sg=.3,sn=.04,ell=.8,skew=1.)
T.update(g0=.5,skew=.3)
T.update(t7=.3,t8=1.5,t4=.6,t9=.02,hover=.6,short=1.,fix=.8,cone=1.1,cap=.25)
