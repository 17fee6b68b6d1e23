// The four phases take 180 degrees of the crank each.
export const isAtStart = ({ crank }) => crank < 180;
export const isCompressed = ({ crank }) => crank >= 180;
export const isBurning = ({ crank }) => crank >= 360;
export const isExpanded = ({ crank }) => crank >= 540;

export const canStart = (engine) => engine.key && isAtStart(engine);
